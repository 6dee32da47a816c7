#include "api/keyring.h"

#include <gmock/gmock.h>

#include <string>

#include "support/status_matchers.h"

namespace tickwell::api {
namespace {

TEST(Keyring, ReadsAFileAsPeopleTypeIt) {
  Keyring keyring;
  Must(keyring.Load(
      "# ours\n\n  Write\t0123456789abcdef  arena, lobby  # the backend\nadmin fedcba9876543210"));
  const auto rights = Must(keyring.RightsOf("bearer 0123456789abcdef"));
  EXPECT_EQ(rights->role, Role::kWrite);
  EXPECT_THAT(rights->worlds, testing::ElementsAre("arena", "lobby"));
  EXPECT_TRUE(Must(keyring.RightsOf("Bearer fedcba9876543210"))->Covers("any"));
  for (const char* header :
       {"", "Bearer ", "Bearer 0123456789abcde", "Bearer 0123456789abcdef0", "0123456789abcdef"})
    EXPECT_THAT(keyring.RightsOf(header), IsRefused(StatusCode::kUnauthenticated)) << header;
}

TEST(Keyring, RefusesABadFileWithoutShowingAnyOfItAndKeepsTheOldTokens) {
  Keyring keyring;
  Must(keyring.Load("read 0123456789abcdef"));
  for (const char* text : {"", "secret-secret-secret", "secret-secret-secret admin", "admin secret",
                           "admin 'secret-secret-secret'", "admin 0123456789abcdef secret/",
                           "read secret-secret-secret\nadmin secret-secret-secret"}) {
    const Status refusal = keyring.Load(text);
    EXPECT_THAT(refusal, IsInvalid()) << text;
    EXPECT_THAT(refusal.message(), testing::Not(testing::HasSubstr("secret")));
  }
  EXPECT_EQ(Must(keyring.RightsOf("Bearer 0123456789abcdef"))->role, Role::kRead);
}

}  // namespace
}  // namespace tickwell::api

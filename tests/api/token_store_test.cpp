#include "api/token_store.h"

#include <gmock/gmock.h>

#include <string>

#include "support/status_matchers.h"

namespace tickwell::api {
namespace {

TEST(TokenStore, ReadsAFileAsPeopleTypeIt) {
  TokenStore tokens;
  Must(tokens.Load(
      "# ours\n\n  Write\t0123456789abcdef  arena, lobby  # the backend\nadmin fedcba9876543210"));
  const auto permissions = Must(tokens.PermissionsOf("bearer 0123456789abcdef"));
  EXPECT_EQ(permissions->role, Role::kWrite);
  EXPECT_THAT(permissions->worlds, testing::ElementsAre("arena", "lobby"));
  EXPECT_TRUE(Must(tokens.PermissionsOf("Bearer fedcba9876543210"))->Covers("any"));
  for (const char* header :
       {"", "Bearer ", "Bearer 0123456789abcde", "Bearer 0123456789abcdef0", "0123456789abcdef"})
    EXPECT_THAT(tokens.PermissionsOf(header), IsRefused(StatusCode::kUnauthenticated)) << header;
}

TEST(TokenStore, RefusesABadFileWithoutShowingAnyOfItAndKeepsTheOldTokens) {
  TokenStore tokens;
  Must(tokens.Load("read 0123456789abcdef"));
  for (const char* text : {"", "secret-secret-secret", "secret-secret-secret admin", "admin secret",
                           "admin 'secret-secret-secret'", "admin 0123456789abcdef secret/",
                           "read secret-secret-secret\nadmin secret-secret-secret"}) {
    const Status refusal = tokens.Load(text);
    EXPECT_THAT(refusal, IsInvalid()) << text;
    EXPECT_THAT(refusal.message(), testing::Not(testing::HasSubstr("secret")));
  }
  EXPECT_EQ(Must(tokens.PermissionsOf("Bearer 0123456789abcdef"))->role, Role::kRead);
}

}  // namespace
}  // namespace tickwell::api

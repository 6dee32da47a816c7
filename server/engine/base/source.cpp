#include "engine/source.h"

#include "engine/base/hash_words.h"

namespace tickwell {

Source::Source(std::string_view text)
    : shared_(text.empty() ? nullptr : new Shared{1, ToWord(text), std::string(text)}) {}

void Source::Release() {
  if (--shared_->copies == 0) delete shared_;
}

}  // namespace tickwell

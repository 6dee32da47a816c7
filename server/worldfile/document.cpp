// Built from yaml-cpp's events, because its own tree hides repeated keys and sets no limits.
#include "worldfile/document.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <exception>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include "worldfile/syntax_errors.h"

namespace tickwell::worldfile {
namespace {

constexpr std::size_t kMaxDepth = 32;
constexpr std::size_t kMaxAliasWeight = 1'000'000;
constexpr std::size_t kTextBytesPerWeight = 16;

// yaml-cpp lets an unclosed quote run to the end of the text in silence. So the text gets this
// comment as its last line, and a value that has swallowed it gives itself away.
constexpr std::string_view kLastLine = "# the end of the world file";

// Stops the parser, which offers no other way.
struct Rejection : std::exception {
  Rejection(Mark where, std::string why) : mark(where), message(std::move(why)) {}

  Mark mark;
  std::string message;
};

Mark ToMark(const YAML::Mark& mark) { return {mark.line + 1, mark.column + 1}; }

void AddMergedEntries(const Node& source, std::vector<Node::Entry>& entries) {
  if (source.kind != Node::Kind::kMap) {
    throw Rejection(source.mark, "`<<` merges only maps; give it an alias of one, such as `*base`");
  }
  for (const Node::Entry& entry : source.entries) entries.push_back({entry.key, entry.value, true});
}

// The parser gives a map's keys and values in turn, as if it were a list.
void PairUpEntries(Node& map) {
  const std::vector<Node::Pointer> items = std::exchange(map.items, {});
  std::vector<Node::Entry> merged;
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    const Node& value = *items[i + 1];
    if (items[i]->text != "<<") {
      map.entries.push_back({items[i], items[i + 1]});
    } else if (value.kind == Node::Kind::kList) {
      for (const Node::Pointer& source : value.items) AddMergedEntries(*source, merged);
    } else {
      AddMergedEntries(value, merged);
    }
  }
  map.entries.insert(map.entries.end(), merged.begin(), merged.end());
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  const Node::Pointer& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Finish({.mark = ToMark(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    if (value.find(kLastLine) != std::string::npos)
      throw Rejection(ToMark(mark), "this quote is never closed; add the closing one");
    Finish({.kind = Node::Kind::kScalar,
            .mark = ToMark(mark),
            .text = value,
            .weight = 1 + value.size() / kTextBytesPerWeight},
           anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw Rejection(ToMark(mark), "this alias is inside its own anchor; move it out");
    }
    alias_weight_ += found->second->weight;
    if (alias_weight_ > kMaxAliasWeight) {
      throw Rejection(ToMark(mark),
                      "aliases expand to more than a million values; use fewer, or share traits "
                      "through `parent`");
    }
    CheckDepth(found->second->height, mark);
    Attach(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Node::Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Node::Kind::kMap, mark, anchor);
  }
  void OnMapEnd() override {
    PairUpEntries(open_.back().first);
    Close();
  }

 private:
  void CheckDepth(std::size_t height, const YAML::Mark& mark) const {
    if (open_.size() + height > kMaxDepth) throw Rejection(ToMark(mark), std::string(kTooDeep));
  }

  void Open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    CheckDepth(1, mark);
    open_.emplace_back(Node{.kind = kind, .mark = ToMark(mark)}, anchor);
  }

  void Close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    Finish(std::move(node), anchor);
  }

  void Finish(Node node, YAML::anchor_t anchor) {
    const Node::Pointer finished = std::make_shared<Node>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = finished;
    Attach(finished);
  }

  void Attach(const Node::Pointer& node) {
    if (open_.empty()) {
      SetRoot(node);
      return;
    }
    Node& parent = open_.back().first;
    parent.items.push_back(node);
    parent.weight += node->weight;
    parent.height = std::max(parent.height, node->height + 1);
  }

  // A stray `---` makes an empty document, which does no harm.
  void SetRoot(const Node::Pointer& node) {
    if (node->kind == Node::Kind::kEmpty) {
      // yaml-cpp 0.7 finds endless empty documents at a stray comma, as it never moves past it.
      if (node->mark == last_empty_document_)
        throw Rejection(node->mark, "this is not valid YAML or JSON; remove the stray character");
      last_empty_document_ = node->mark;
      return;
    }
    if (root_)
      throw Rejection(node->mark,
                      "a second document starts here; keep one world in a file, and check for a "
                      "stray `---` or bracket");
    root_ = node;
  }

  Node::Pointer root_;
  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Node::Pointer> anchors_;
  std::size_t alias_weight_ = 0;
  std::optional<Mark> last_empty_document_;
};

}  // namespace

Node::Pointer ParseDocument(const std::string& text, Diagnostics& diagnostics) {
  if (!CheckBeforeParsing(text, diagnostics)) return nullptr;
  TreeBuilder builder;
  try {
    std::istringstream input(fmt::format("{}\n{}\n", JoinSurrogateEscapes(text), kLastLine));
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const Rejection& rejection) {
    diagnostics.Error(rejection.mark, "{}", rejection.message);
    return nullptr;
  } catch (const YAML::Exception& error) {
    ReportSyntaxError(text, ToMark(error.mark), error.msg, diagnostics);
    return nullptr;
  }
  if (!builder.root()) {
    diagnostics.Error({1, 1}, "the file is empty; check that it is the right one, and was saved");
  }
  return builder.root();
}

}  // namespace tickwell::worldfile

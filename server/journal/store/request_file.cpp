#include "journal/store/request_file.h"

#include "journal/files/frame_reader.h"
#include "journal/files/framing.h"
#include "journal/files/new_file.h"
#include "journal/files/parts.h"

namespace tickwell::journal {

Status RequestFile::Load(calls::RequestMemory& memory) const {
  auto reader = FrameReader::Open(files_, path_, FileKind::kRequests);
  if (!reader.ok())
    return reader.status().code() == StatusCode::kNotFound ? Status() : reader.status();
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, reader->NextOfLog(/*may_be_torn=*/true));
    if (!payload) return {};
    v1::RememberedRequest entry;
    TICKWELL_RETURN_IF_ERROR(reader->Locate(ParseStored(*payload, entry)));
    memory.Add(std::move(entry));
  }
}

Status RequestFile::SaveNewest(const calls::RequestMemory& memory) {
  if (!file_ || entries_ > 2 * memory.entries().size()) return SaveAll(memory);
  std::unique_ptr<File> file = std::move(file_);
  std::string frame;
  AppendFrame(++entries_, memory.entries().back()->SerializeAsString(), frame);
  TICKWELL_RETURN_IF_ERROR(file->Append(frame));
  TICKWELL_RETURN_IF_ERROR(file->Sync());
  TICKWELL_RETURN_IF_ERROR(file->Append(Seal(entries_)));
  file_ = std::move(file);
  return {};
}

Status RequestFile::SaveAll(const calls::RequestMemory& memory) {
  file_.reset();
  entries_ = 0;
  std::string bytes = FileHeader(FileKind::kRequests);
  for (const auto& entry : memory.entries())
    AppendFrame(++entries_, entry->SerializeAsString(), bytes);
  TICKWELL_RETURN_IF_ERROR(NewFile::Write(files_, path_, bytes + Seal(entries_)));
  TICKWELL_ASSIGN_OR_RETURN(file_, files_.Open(path_, OpenMode::kAppend));
  return {};
}

}  // namespace tickwell::journal

#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/locale/encoding_utf.hpp>
#include <zlib.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <regex>
#include <sys/file.h>
#include <unistd.h>
#include <vector>

namespace UQDeepONet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t trailer_size = 40;

void require_success(bool succeeded, const char *action, const fs::path &path) {
  if (!succeeded)
    throw_error("Cannot {} {}: {}.", action, path.string(), std::strerror(errno));
}

std::string hexadecimal(std::uintmax_t value, int n_digits) {
  return std::format("{:0{}x}", value, n_digits);
}

/// Of the next `length` bytes of the stream.
std::string checksum_of(std::istream &stream, std::uintmax_t length) {
  std::vector<char> buffer(std::min<std::uintmax_t>(length, 1U << 20U));
  uLong checksum = 0;
  for (std::uintmax_t done = 0; done < length; done += buffer.size()) {
    const auto count = static_cast<uInt>(std::min<std::uintmax_t>(buffer.size(), length - done));
    stream.read(buffer.data(), count);
    checksum = crc32(checksum, reinterpret_cast<const Bytef *>(buffer.data()), count);
  }
  return hexadecimal(checksum, 8);
}

std::string trailer_of(std::istream &stream, std::uintmax_t length) {
  return "\nUQDEEPONET 1 " + hexadecimal(length, 16) + " " + checksum_of(stream, length) + "\n";
}

std::string host_mark() {
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  return short_hash(host.data());
}

/// Unique among the threads and the hosts that share a folder.
std::string temporary_suffix() {
  static std::atomic<unsigned> n_made = 0;
  return std::format(".{}-{}-{}.part", host_mark(), getpid(), n_made++);
}

} // namespace

std::ifstream open_for_reading(const fs::path &path) {
  UQDEEPONET_REQUIRE(!fs::is_directory(path), "Cannot read {}: it is a folder.", path.string());
  std::ifstream stream(path, std::ios::binary);
  require_success(stream.is_open(), "read", path);
  return stream;
}

std::string read_text(const fs::path &path, std::size_t most_bytes) {
  std::ifstream stream = open_for_reading(path);
  std::string bytes;
  // The file may be a pipe, whose size is not known.
  std::array<char, 65536> block = {};
  std::error_code unknown;
  const std::uintmax_t size = fs::file_size(path, unknown);
  const bool may_fit = unknown || size <= most_bytes;
  while (may_fit && bytes.size() <= most_bytes &&
         stream.read(block.data(), block.size()).gcount() > 0)
    bytes.append(block.data(), stream.gcount());
  UQDEEPONET_REQUIRE(may_fit && bytes.size() <= most_bytes,
                     "{} is larger than the {} MiB that such a text may have.", path.string(),
                     most_bytes >> 20U);

  if (const bool little = bytes.starts_with("\xFF\xFE"); little || bytes.starts_with("\xFE\xFF")) {
    std::u16string units;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
      units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + (little ? 1 : 0)]) * 256 +
                                     static_cast<unsigned char>(bytes[i + (little ? 0 : 1)]));
    bytes = boost::locale::conv::utf_to_utf<char>(units);
  }
  UQDEEPONET_REQUIRE(bytes.find('\0') == std::string::npos,
                     "{} is neither UTF-8 text nor in a known binary format.", path.string());
  // A carriage return before a line feed goes, and one alone becomes a line feed.
  std::size_t kept = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    if (bytes[i] != '\r' || bytes[i + 1] != '\n')
      bytes[kept++] = bytes[i] == '\r' ? '\n' : bytes[i];
  bytes.resize(kept);
  return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

PendingFile::PendingFile(fs::path target)
    : target(std::move(target)), temporary(this->target.string() + temporary_suffix()) {
  UQDEEPONET_REQUIRE(!fs::exists(this->target) || fs::is_regular_file(this->target),
                     "Cannot write {}: it is not a plain file.", this->target.string());
  descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  require_success(descriptor >= 0, "write", this->target);
}

PendingFile::~PendingFile() {
  close(descriptor);
  std::error_code already_renamed;
  fs::remove(temporary, already_renamed);
}

void PendingFile::require_room(std::uintmax_t size) const {
  const PendingFile trial(target);
  const std::uintmax_t present = std::min(fs::file_size(temporary), size - 1);
  errno = posix_fallocate(trial.descriptor, static_cast<off_t>(present),
                          static_cast<off_t>(size - present));
  require_success(errno == 0, "write", target);
}

void PendingFile::append(std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = write(descriptor, &bytes[done], bytes.size() - done);
    require_success(count > 0, "write", target);
    done += count;
  }
}

void PendingFile::seal() const {
  std::ifstream stream = open_for_reading(temporary);
  append(trailer_of(stream, fs::file_size(temporary)));
}

void PendingFile::commit() {
  require_success(fsync(descriptor) == 0 && rename(temporary.c_str(), target.c_str()) == 0, "write",
                  target);
}

bool PendingFile::commit_as_new(const fs::path &name) {
  const bool linked = fsync(descriptor) == 0 && link(temporary.c_str(), name.c_str()) == 0;
  require_success(linked || errno == EEXIST, "write", name);
  return linked;
}

void remove_abandoned_files(const fs::path &directory) {
  const std::regex form(".*\\." + host_mark() + "-([0-9]{1,9})-[0-9]+\\.part");
  std::error_code harmless;
  for (fs::recursive_directory_iterator entry(directory, harmless), end; entry != end;
       entry.increment(harmless)) {
    const std::string name = entry->path().filename();
    if (std::smatch parts;
        std::regex_match(name, parts, form) && kill(std::stoi(parts[1]), 0) != 0 && errno == ESRCH)
      fs::remove(*entry, harmless);
  }
}

void write_text(const fs::path &path, const std::string &content) {
  PendingFile file(path);
  file.append(content);
  file.commit();
}

std::uintmax_t verify_seal(const fs::path &path) {
  std::ifstream stream = open_for_reading(path);
  const std::uintmax_t size = fs::file_size(path);
  const std::string expected =
      trailer_of(stream, size - std::min<std::uintmax_t>(size, trailer_size));
  std::string found(trailer_size, ' ');
  stream.read(found.data(), trailer_size);
  UQDEEPONET_REQUIRE(
      found == expected,
      "{} is damaged, cut short or not a UQDeepONet file: its length and checksum do not match.",
      path.string());
  return size - trailer_size;
}

std::string short_hash(const std::string &text) {
  return hexadecimal(crc32_z(0, reinterpret_cast<const Bytef *>(text.data()), text.size()), 8);
}

std::string describe_content(const fs::path &path) {
  std::ifstream stream = open_for_reading(path);
  const std::uintmax_t size = fs::file_size(path);
  return std::format("a file of {} bytes with CRC-32 {}", size, checksum_of(stream, size));
}

void create_folder(const fs::path &directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  UQDEEPONET_REQUIRE(!error, "Cannot create {}: {}.", directory.string(), error.message());
}

DirectoryLock::DirectoryLock(const fs::path &directory, Busy busy) {
  create_folder(directory);
  descriptor = open((directory / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  require_success(descriptor >= 0, "write in", directory);
  // Some cluster file systems have no locks, and then nothing can be done.
  if (flock(descriptor, LOCK_EX | (busy == Busy::wait ? 0 : LOCK_NB)) != 0 &&
      errno == EWOULDBLOCK) {
    close(descriptor);
    throw_error("Another run is using {}. Wait for it, or set another Output directory.",
                directory.string());
  }
}

DirectoryLock::~DirectoryLock() {
  close(descriptor);
}

} // namespace UQDeepONet

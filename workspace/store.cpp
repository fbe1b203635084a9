#include "workspace/store.hpp"

#include <fcntl.h>
#include <zstd.h>

#include <sstream>
#include <unordered_set>

#include "base/bytes.hpp"
#include "workspace/cipher.hpp"

namespace bancada::workspace {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::size_t kChunkBytes = MiB;
/// History is cut back to these bounds once it is a quarter past either.
constexpr std::int64_t kKeptSnapshots = 100;
constexpr std::uint64_t kKeptBytes = 2 * GiB;

std::string compress(std::string_view plain) {
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    const auto size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
    if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
    packed.resize(size);
    return packed;
}

std::string decompress(std::string_view packed) {
    std::string plain(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    const auto size = ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
    if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
    return plain;
}

std::string snapshot_context(std::int64_t number) {
    return "snapshot " + std::to_string(number);
}

}  // namespace

void Store::create(const fs::path& file, const std::string& user_key, const Interrupt& interrupt) {
    fs::create_directories(file.parent_path());
    const Fd lock = lock_path(file.parent_path(), &interrupt);
    if (fs::exists(file)) return;
    // Made aside, so that a file under the real name is always a whole store.
    const fs::path draft = file.string() + ".new";
    fs::remove(draft.string() + "-journal");
    open_file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    {
        Database database(draft, interrupt);
        database.query("PRAGMA page_size = 8192");
        database.query("PRAGMA auto_vacuum = FULL");
        Database::Transaction transaction(database, Database::Transaction::Write);
        database.query(("PRAGMA user_version = " + std::to_string(kFormatVersion)).c_str());
        database.query("CREATE TABLE root (keys BLOB NOT NULL, head BLOB NOT NULL)");
        database.query("CREATE TABLE snapshots (number INTEGER PRIMARY KEY, sealed BLOB NOT NULL)");
        database.query("CREATE TABLE chunks (id BLOB NOT NULL UNIQUE, sealed BLOB NOT NULL)");
        const std::string keys = random_bytes(2 * kKeyBytes);
        database.query(
            "INSERT INTO root VALUES (?, ?)",
            {seal(user_key, "keys", keys), seal(keys.substr(0, kKeyBytes), "head", "1 0")});
        transaction.commit();
    }
    fs::rename(draft, file);
    fsync(lock.get());
}

Store::Store(const fs::path& file, const std::string& user_key, const Interrupt& interrupt)
    : database_(file, interrupt), interrupt_(interrupt) {
    const auto format = std::stoll(database_.query("PRAGMA user_version").at(0));
    if (format > kFormatVersion) {
        throw Error("WorkspaceError", file.string() + " has format " + std::to_string(format) +
                                          ", from a newer bancada. Upgrade bancada to open it.");
    }
    const auto wrapped = database_.query("SELECT keys FROM root");
    if (format < 1 || wrapped.size() != 1) database_.damaged("it is not a workspace");
    const auto keys = unseal(user_key, "keys", wrapped[0]);
    if (!keys) {
        throw Error("KeyError",
                    "Your key does not open " + file.string() +
                        ": it was made with another key, or its header is damaged. "
                        "Point BANCADA_KEY_FILE at the key that it was made with, or "
                        "move it away to start an empty workspace. Nothing was changed.");
    }
    sealing_key_ = keys->substr(0, kKeyBytes);
    naming_key_ = keys->substr(kKeyBytes);
}

std::string Store::open_record(const std::vector<std::string>& rows, const std::string& context) {
    if (rows.size() != 1) database_.damaged("a record is missing");
    auto plain = unseal(sealing_key_, context, rows[0]);
    if (!plain) database_.damaged("a record fails its check");
    return std::move(*plain);
}

Store::Head Store::read_head() {
    Head head;
    std::istringstream(open_record(database_.query("SELECT head FROM root"), "head")) >>
        head.first >> head.last;
    return head;
}

Snapshot Store::read_snapshot(std::int64_t number) {
    const auto rows = database_.query("SELECT sealed FROM snapshots WHERE number = ?", {number});
    return decode_snapshot(decompress(open_record(rows, snapshot_context(number))));
}

void Store::write_snapshot(std::int64_t number, const Snapshot& snapshot) {
    const auto sealed = seal(sealing_key_, snapshot_context(number), compress(encode(snapshot)));
    database_.query("REPLACE INTO snapshots VALUES (?, ?)", {number, sealed});
}

void Store::refresh() {
    const Database::Transaction transaction(database_, Database::Transaction::Read);
    catch_up();
}

void Store::catch_up() {
    const Head head = read_head();
    if (version_ < head.first || version_ > head.last) {
        tree_.clear();
        origins_.clear();
        version_ = head.first - 1;
    }
    for (; version_ < head.last; ++version_) {
        const Snapshot snapshot = read_snapshot(version_ + 1);
        snapshot.apply_to(tree_, origins_);
        stored_bytes_[version_ + 1] = snapshot.stored_bytes;
    }
    stored_bytes_.erase(stored_bytes_.begin(), stored_bytes_.upper_bound(head.first));
}

void Store::read(const Entry& entry, const ByteSink& sink) {
    for (const auto& id : entry.chunks) {
        const auto rows = database_.query("SELECT sealed FROM chunks WHERE id = ?", {id});
        sink(decompress(open_record(rows, "chunk " + id)));
    }
}

std::int64_t Store::first_to_keep(const Head& head, std::uint64_t newest_bytes) const {
    std::int64_t first = head.first;
    std::uint64_t bytes = newest_bytes;
    for (const auto& [number, stored] : stored_bytes_) bytes += stored;
    if (head.last - first <= kKeptSnapshots * 5 / 4 && bytes <= kKeptBytes * 5 / 4) return first;
    for (const auto& [number, stored] : stored_bytes_) {
        if (head.last - first <= kKeptSnapshots && bytes <= kKeptBytes) break;
        first = number;
        bytes -= stored;
    }
    return first;
}

/// Folds the snapshots up to `new_first` into one, and frees the chunks that only they used.
void Store::fold_history(const Head& head, std::int64_t new_first) {
    Tree tree;
    Snapshot base;
    for (auto number = head.first; number <= new_first; ++number) {
        const Snapshot snapshot = read_snapshot(number);
        snapshot.apply_to(tree, base.origins);
        base.time = snapshot.time;
    }
    base.changes.insert(tree.begin(), tree.end());
    database_.query("DELETE FROM snapshots WHERE number < ?", {new_first});
    write_snapshot(new_first, base);

    std::unordered_set<std::string> used;
    for (auto number = new_first; number <= head.last; ++number) {
        for (const auto& [path, entry] : read_snapshot(number).changes) {
            if (entry) used.insert(entry->chunks.begin(), entry->chunks.end());
        }
    }
    for (const auto& id : database_.query("SELECT id FROM chunks")) {
        if (!used.contains(id)) database_.query("DELETE FROM chunks WHERE id = ?", {id});
    }
}

Store::Writer::Writer(Store& store)
    : store_(store), transaction_(store.database_, Database::Transaction::Write) {
    store_.catch_up();
}

std::vector<std::string> Store::Writer::add_content(int fd) {
    std::vector<std::string> ids;
    for (std::string chunk; !(chunk = read_up_to(fd, kChunkBytes)).empty();) {
        store_.interrupt_.throw_if_requested();
        const std::string& id = ids.emplace_back(hmac_sha256(store_.naming_key_, chunk));
        if (!store_.database_.query("SELECT 1 FROM chunks WHERE id = ?", {id}).empty()) continue;
        const auto sealed = seal(store_.sealing_key_, "chunk " + id, compress(chunk));
        store_.database_.query("INSERT INTO chunks VALUES (?, ?)", {id, sealed});
        stored_bytes_ += sealed.size();
    }
    return ids;
}

void Store::Writer::commit(Snapshot snapshot) {
    snapshot.time = std::time(nullptr);
    snapshot.stored_bytes = stored_bytes_;
    Head head = store_.read_head();
    store_.write_snapshot(++head.last, snapshot);
    if (const auto first = store_.first_to_keep(head, stored_bytes_); first > head.first) {
        store_.fold_history(head, first);
        head.first = first;
    }
    const std::string text = std::to_string(head.first) + " " + std::to_string(head.last);
    store_.database_.query("UPDATE root SET head = ?", {seal(store_.sealing_key_, "head", text)});
    transaction_.commit();

    snapshot.apply_to(store_.tree_, store_.origins_);
    store_.version_ = head.last;
    store_.stored_bytes_[head.last] = stored_bytes_;
}

}  // namespace bancada::workspace

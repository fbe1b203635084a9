#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

/// Every message between the kernel and the programs in sandbox/guest.
///
/// The kernel sends one *job*. While it runs, the guest sends *events*, and waits for an answer to
/// each. Then it sends the job's `Reply`, and is killed. Each message is a JSON object with a
/// `type`, whose other members are the fields below; one that is left out keeps its default.
///
/// Whatever comes from a guest is hostile. Reading it throws `nlohmann::json::exception` if a field
/// has the wrong type, and whoever keeps or shows a field bounds it.
///
/// The sandbox library has a few messages of its own: "wake", "ready" and "warm" before a job;
/// "connect" for a connection to the proxy, and "relay" for the socket of sandbox/tcp_protocol.hpp;
/// "import", the job of a sandbox that becomes a checkpoint;
/// "crowded" at the process limit; "answer"; and "done", which carries the reply. It adds
/// `processes` and `certificates` to each job.

#define BANCADA_FIELDS NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT

namespace bancada::guest {

using nlohmann::json;
using Strings = std::vector<std::string>;

// ---- What is said of data. Only the fields marked "values" hold any.

struct ColumnSummary {
    std::string name{}, type{};
    std::int64_t missing = 0, distinct = 0;
    std::string shapes{};             ///< Such as "Aa 9", for text with digits or punctuation.
    std::string examples{}, range{};  ///< Values.
    std::vector<Strings> values{};    ///< Values, each with its spellings, the real one first.
    bool holds_numbers = false;       ///< It is text, and most values start with a number.
    bool withheld = false;            ///< Set by the kernel if it hid some of the name.
    BANCADA_FIELDS(ColumnSummary, name, type, missing, distinct, shapes, examples, range, values,
                   holds_numbers)
};

/// A variable or a file.
struct Summary {
    std::string name{};  ///< Set by the kernel.
    std::string kind{};  ///< Such as "DataFrame of 3 rows"; empty for a file that was not read.
    std::vector<ColumnSummary> columns{};  ///< Perhaps only the first of `column_count`.
    std::size_t column_count = 0;
    bool header_is_sure = false;  ///< A table's first row is surely names, and not data.
    std::string other_names{};    ///< Those of a workbook's other sheets and their columns.
    std::string value{};          ///< Values: a small variable's.
    std::string source{};         ///< Values: a source file's text.
    json preview{};               ///< Values: a table's first rows, for `output::table_view`.
    json display{};               ///< Values: a MIME bundle of a document's first page.
    bool same = false;            ///< A variable that was stored anew, though it did not change.
    Strings outline{};            ///< A document's headings and table headers, which may be values.
    std::string table{};          ///< The `kind` of a document's main table, which has `columns`.
    std::string layout{};         ///< A table's rows in words, if it could be read in other ways.
    /// Set by the kernel where `name` is a glob, and the rest describes the first of its files.
    struct Family {
        std::size_t files = 0;
        Strings names{};  ///< What the glob's stars stand for: all, or the first and last.
        std::size_t unchecked = 0;  ///< Files that are alike by their names alone.
        std::size_t strays = 0;     ///< Other files that the glob matches.
    } family{};
    bool is_large = false;  ///< Set by the kernel: as a DataFrame it might not fit in memory.
    BANCADA_FIELDS(Summary, kind, columns, column_count, header_is_sure, other_names, value, source,
                   preview, display, same, outline, table, layout)
};

/// A value that a look displayed. The look's code can forge all of it.
struct ShownValue {
    std::string type{};
    std::int64_t size = -1;  ///< Its rows or items, if it has any.
    Summary summary{};       ///< A column's `shapes` is its one most usual shape.
    BANCADA_FIELDS(ShownValue, type, size, summary)
};

/// A table or a view in a database. Names are quoted as its SQL needs them.
struct TableSchema {
    struct Column {
        std::string name{}, type{};
        bool is_key = false;                  ///< It is in the primary key.
        std::string to_table{}, to_column{};  ///< Set for a foreign key.
        BANCADA_FIELDS(Column, name, type, is_key, to_table, to_column)
    };
    std::string name{};
    bool is_view = false;
    std::vector<Column> columns{};
    BANCADA_FIELDS(TableSchema, name, is_view, columns)
};

// ---- What a parser says of code.

enum class TokenKind {
    Text,  ///< Inside a string, regular expression or here-document; a shell word; an object's key.
    Code,  ///< Keywords, punctuation, and the names of variables, functions and programs.
    Quote,
    Number,
    Comment,
    Member,  ///< An attribute that is not called, and that a common library has.
    Field,   ///< Any other such attribute. It may be a column's name, or a value.
};
// A kind that is not known is read as the first, which is the one that is never disclosed.
NLOHMANN_JSON_SERIALIZE_ENUM(TokenKind, {{TokenKind::Text, "text"},
                                         {TokenKind::Code, "code"},
                                         {TokenKind::Quote, "quote"},
                                         {TokenKind::Number, "number"},
                                         {TokenKind::Comment, "comment"},
                                         {TokenKind::Member, "member"},
                                         {TokenKind::Field, "field"}})

struct Token {
    TokenKind kind = TokenKind::Text;
    std::string text{};
    BANCADA_FIELDS(Token, kind, text)
};

// ---- Events.

/// "parsed": the first event of a `RunCode` with `parse`, sent before any of the code has run.
struct ParsedCode {
    std::vector<Token> tokens{};  ///< Joined, they are the code. None if it could not be parsed.
    bool runs_checks = false;     ///< It runs tests or a build.
    BANCADA_FIELDS(ParsedCode, tokens, runs_checks)
};

/// "display", "result" for the cell's last value, or "update" for the display with that id.
struct Show {
    std::string type{};
    json data{}, metadata = json::object();  ///< A MIME bundle.
    std::string id{};
};

/// "chart": one that has no picture yet. Answered with whether it was shown so.
struct ShowChart {
    std::string id{};
    json data{};
    BANCADA_FIELDS(ShowChart, id, data)
};

/// "is_undrawn": answered with whether that chart is still on the screen with no picture.
struct IsUndrawn {
    std::string id{};
    BANCADA_FIELDS(IsUndrawn, id)
};

/// "picture": for that chart, as a MIME bundle. It is empty if none could be drawn.
struct AddPicture {
    std::string id{};
    json data{};
    BANCADA_FIELDS(AddPicture, id, data)
};

/// "notice"
struct Notice {
    std::string text{};
    BANCADA_FIELDS(Notice, text)
};

/// "clear"
struct ClearOutput {
    bool wait = false;
    BANCADA_FIELDS(ClearOutput, wait)
};

/// "input": answered with what the user typed, or with null if nobody can be asked.
struct AskForInput {
    std::string prompt{};
    bool password = false;
    BANCADA_FIELDS(AskForInput, prompt, password)
};

/// "query": answered with a `UseDatabase::Reply`, once a sandbox of its own has run it.
struct Query {
    std::string connection{}, sql{};
    std::uint64_t max_rows = 0;
    BANCADA_FIELDS(Query, connection, sql, max_rows)
};

using OutputEvent =
    std::variant<Show, ShowChart, IsUndrawn, AddPicture, Notice, ClearOutput, AskForInput>;
OutputEvent read_output_event(const json& message);

// ---- Running a cell's code.

enum class ErrorKind {
    Other,
    MissingModule,
    MissingFile,
    FailedCheck,  ///< A program that runs tests or a build failed.
    ExitStatus,   ///< The interpreter ended with a failing status, and says no more.
    Verdict,      ///< An assertion, or a call of exit: how tests report, and other code too.
};
NLOHMANN_JSON_SERIALIZE_ENUM(ErrorKind, {{ErrorKind::Other, "other"},
                                         {ErrorKind::MissingModule, "missing_module"},
                                         {ErrorKind::MissingFile, "missing_file"},
                                         {ErrorKind::FailedCheck, "failed_check"},
                                         {ErrorKind::ExitStatus, "exit_status"},
                                         {ErrorKind::Verdict, "verdict"}})

struct CodeError {
    std::string name = "Error", message{};
    Strings traceback{};
    int line = 0;  ///< In the cell's code; 0 if it is not known.
    ErrorKind kind = ErrorKind::Other;
    std::string module{};  ///< The one that is missing.
    BANCADA_FIELDS(CodeError, name, message, traceback, line, kind, module)
};

/// Variables that share objects, and so are stored together in blobs that the host never decodes.
struct StoredGroup {
    Strings blobs{}, names{};
    BANCADA_FIELDS(StoredGroup, blobs, names)
};

struct SavedGroup {
    Strings blobs{};  ///< In the outbox, or stored already.
    std::map<std::string, Summary> variables{};
    std::string digest{};  ///< Of the blobs' bytes; empty if they cannot be compared so.
    BANCADA_FIELDS(SavedGroup, blobs, variables, digest)
};

enum class DoubtKind {
    Empty,
    Missing,
    Literal,
    TextOrder,
    TextEquality,
    TextSum,
    Multiplied,
    Unmatched
};
NLOHMANN_JSON_SERIALIZE_ENUM(DoubtKind, {{DoubtKind::Empty, "empty"},
                                         {DoubtKind::Missing, "missing"},
                                         {DoubtKind::Literal, "literal"},
                                         {DoubtKind::TextOrder, "text_order"},
                                         {DoubtKind::TextEquality, "text_equality"},
                                         {DoubtKind::TextSum, "text_sum"},
                                         {DoubtKind::Multiplied, "multiplied"},
                                         {DoubtKind::Unmatched, "unmatched"}})

/// A sign that a run which succeeded has the wrong result.
struct Doubt {
    DoubtKind kind = DoubtKind::Empty;
    int line = 0;
    std::string literal{}, column{};     ///< What was looked for in vain, and where.
    std::int64_t before = 0, after = 0;  ///< The rows that a join was given, and paired.
    Strings values{};                    ///< Values that the column has, the most alike first.
    bool is_about_text() const {
        return kind == DoubtKind::TextOrder || kind == DoubtKind::TextEquality ||
               kind == DoubtKind::TextSum;
    }
    BANCADA_FIELDS(Doubt, kind, line, literal, column, before, after, values)
};

struct RunReport {
    std::optional<CodeError> error{};  ///< Read by `read_run_report`.
    std::vector<SavedGroup> saved{};
    std::set<std::string> forgotten{};  ///< Variables that were deleted or could not be saved.
    Strings used{};                     ///< Variables of earlier cells that were loaded.
    bool check_failed = false;          ///< `run_tests` or `run_build` showed a failure.
    bool installs_packages = false;     ///< It used the network, and runs pip, npm or conda.
    Strings imports{};                  ///< Modules that would be the same if imported ahead.
    double import_seconds = 0;          ///< How long they took.
    std::vector<Doubt> doubts{};        ///< For a model's answer.
    std::vector<ShownValue> shown{};    ///< For a look.
    Strings opened{};                   ///< For a look: files in the workspace.
    BANCADA_FIELDS(RunReport, saved, forgotten, used, check_failed, installs_packages, imports,
                   import_seconds, doubts, shown, opened)
};
RunReport read_run_report(const json& done);

struct RunCode {
    static constexpr const char* kType = "run";
    std::string language{}, code{};
    std::string request{};   ///< The words that a model wrote it for.
    int number = 0;          ///< The cell's, for tracebacks.
    bool generated = false;  ///< A model's code may leave out the customary imports.
    bool parse = false;      ///< Send `ParsedCode` first.
    bool keep = false;       ///< Save variables even if the code fails.
    bool look = false;       ///< Save nothing, and report what it shows.
    bool watch = false;      ///< Report what it shows, though it is no look.
    std::map<std::string, std::string> secrets{};  ///< For its environment.
    std::map<std::string, std::string> layers{};   ///< Folders in /opt/packages, by manager.
    std::vector<StoredGroup> groups{};
    std::uint64_t memory_bytes = 0;  ///< The sandbox's limit.
    /// Whatever is left out is for the guest to choose.
    struct Sql {
        std::string connection{}, dialect{};
        std::string into{};  ///< The variable for the result.
        std::uint64_t max_rows = 0;
        BANCADA_FIELDS(Sql, connection, dialect, into, max_rows)
    } sql{};
    BANCADA_FIELDS(RunCode, language, code, request, number, generated, parse, keep, look, watch,
                   secrets, layers, groups, memory_bytes, sql)
};

/// What `RunCode::parse` gives, from a sandbox that will not run the code.
struct ParseCode {
    static constexpr const char* kType = "parse";
    std::string language{}, code{}, dialect{};
    BANCADA_FIELDS(ParseCode, language, code, dialect)
};

/// The parts of a database's URL, with no escapes but in `options`.
struct DatabaseUrl {
    std::string scheme{}, user{}, password{}, host{};
    int port = 0;
    std::string database{}, options{};
    BANCADA_FIELDS(DatabaseUrl, scheme, user, password, host, port, database, options)
};

/// Runs a query or, with none, reads the schema. No cell's code runs in this sandbox.
struct UseDatabase {
    static constexpr const char* kType = "database";
    DatabaseUrl url{};
    Query query{};
    bool may_write = false;
    std::string why_not_write{};
    std::uint64_t memory_bytes = 0;
    std::map<std::string, std::string> layers{};
    BANCADA_FIELDS(UseDatabase, url, query, may_write, why_not_write, memory_bytes, layers)
    /// "working", an event that comes ten times a second and before each write. It is answered
    /// with whether to cancel.
    struct Working {
        bool writes = false;
        BANCADA_FIELDS(Working, writes)
    };
    struct Reply {
        std::string problem{};
        int line = 0;                 ///< Of the SQL that has the problem.
        bool is_unreachable = false;  ///< So other SQL would fare no better.
        std::string result{};         ///< A file in the outbox, which the kernel never reads.
        std::string dialect{};        ///< As SQLAlchemy names it.
        std::vector<TableSchema> tables{};
        std::size_t table_count = 0;  ///< More than `tables` has, if they were too many to read.
        BANCADA_FIELDS(Reply, problem, line, is_unreachable, result, dialect, tables, table_count)
    };
};

/// Tab or Shift+Tab in Python. The guest then waits for the next, with the same variables.
struct Assist {
    static constexpr const char* kType = "assist";
    std::string before{}, after{};  ///< The cell's text on either side of the cursor.
    bool wants_help = false;
    int detail = 0;  ///< 1 for help with the source.
    std::map<std::string, std::string> layers{}, secrets{};
    std::vector<StoredGroup> groups{};
    BANCADA_FIELDS(Assist, before, after, wants_help, detail, layers, secrets, groups)
    struct Match {
        std::string text{}, type{};
        BANCADA_FIELDS(Match, text, type)
    };
    struct Reply {
        std::vector<Match> matches{};
        std::string replaces{};  ///< The end of `before`.
        std::string help{};
        BANCADA_FIELDS(Reply, matches, replaces, help)
    };
};

/// Whether a cell is plainly Python. A waiting sandbox answers this, and then waits on.
struct ReadCell {
    static constexpr const char* kType = "read";
    std::string text{};
    std::set<std::string> names{};      ///< Those that the notebook has defined.
    Strings earlier{};                  ///< Code whose names count too, though it has not run.
    bool shell_follows_python = false;  ///< `!` is to have Python's folder and environment.
    BANCADA_FIELDS(ReadCell, text, names, earlier, shell_follows_python)
    /// A magic, a shell command or a request for help.
    struct Escape {
        std::size_t line = 0;  ///< From 1.
        std::string text{};
        bool stands_alone = false;  ///< Neither indented nor assigned.
        BANCADA_FIELDS(Escape, line, text, stands_alone)
    };
    struct Reply {
        bool is_python = false;
        std::vector<Escape> escapes{};
        Strings defines{};
        BANCADA_FIELDS(Reply, is_python, escapes, defines)
    };
};

// ---- Inspections, which run nothing of the user's. The reply is the `result` of "done".

struct DescribeFiles {
    static constexpr const char* kType = "describe";
    Strings paths{};
    Strings sources{};  ///< Those of `paths` that are programs.
    BANCADA_FIELDS(DescribeFiles, paths, sources)
    using Reply = std::vector<Summary>;
};

/// Reads as many files' column names as it can in a few seconds, in the order given.
struct ReadHeaders {
    static constexpr const char* kType = "headers";
    Strings paths{};
    BANCADA_FIELDS(ReadHeaders, paths)
    struct Reply {
        static constexpr int kNotATable = -1, kNotRead = -2;
        std::vector<Strings> headers{};  ///< Each once.
        std::vector<int> of{};           ///< For each path, its place in `headers`.
        BANCADA_FIELDS(Reply, headers, of)
    };
};

/// Opens archives, workbooks and the like, so that the kernel can search them for secrets.
struct UnpackFiles {
    static constexpr const char* kType = "unpack";
    Strings paths{};
    BANCADA_FIELDS(UnpackFiles, paths)
    /// "block", an event: the next bytes of all that is packed in one of the files.
    struct Block {
        std::size_t file = 0;  ///< Its place in `paths`.
        std::string base64{};
        BANCADA_FIELDS(Block, file, base64)
    };
    using Reply = std::vector<bool>;  ///< Whether all of each file could be opened.
};

struct CompareFiles {
    static constexpr const char* kType = "compare";
    std::string name{};
    std::string before{}, after{};  ///< Paths in the guest; empty where there is no file.
    BANCADA_FIELDS(CompareFiles, name, before, after)
    struct Part {
        std::string summary{}, text{};
        json table{};
        BANCADA_FIELDS(Part, summary, text, table)
    };
    using Reply = std::vector<Part>;  ///< The whole file, then each sheet or table that differs.
};

struct MeasurePdf {
    static constexpr const char* kType = "measure";
    std::string path{};
    BANCADA_FIELDS(MeasurePdf, path)
    struct Reply {
        std::int64_t pages = -1;  ///< Negative if it cannot be read.
        std::uint64_t bytes = 0;  ///< Of text.
        BANCADA_FIELDS(Reply, pages, bytes)
    };
};

struct CheckSyntax {
    static constexpr const char* kType = "syntax";
    std::string language{}, code{};
    BANCADA_FIELDS(CheckSyntax, language, code)
    using Reply = std::string;  ///< What is surely wrong with it; else empty.
};

/// What some SQL reads from.
struct ListTables {
    static constexpr const char* kType = "tables";
    std::string code{};
    BANCADA_FIELDS(ListTables, code)
    struct Reply {
        Strings tables{};  ///< Without their schemas.
        bool reads_files = false;
        BANCADA_FIELDS(Reply, tables, reads_files)
    };
};

struct ListImports {
    static constexpr const char* kType = "imports";
    std::string code{};
    BANCADA_FIELDS(ListImports, code)
    using Reply = std::string;  ///< The lines for the customary imports that it leaves out.
};

struct ReadManifests {
    static constexpr const char* kType = "manifests";
    Strings paths{};
    BANCADA_FIELDS(ReadManifests, paths)
    struct Reply {
        std::string problem{};
        Strings pip{}, npm{}, left_out{};
        bool in_image = false;  ///< pip would have nothing to add.
        BANCADA_FIELDS(Reply, problem, pip, npm, left_out, in_image)
    };
};

struct WriteScript {
    static constexpr const char* kType = "script";
    struct Cell {
        std::string words{};
        int number = 0;
        std::string language{}, code{};  ///< With no language, the cell is only words.
        RunCode::Sql sql{};
        BANCADA_FIELDS(Cell, words, number, language, code, sql)
    };
    std::vector<Cell> cells{};
    bool as_notebook = false;
    BANCADA_FIELDS(WriteScript, cells, as_notebook)
    struct Reply {
        std::string problem{}, text{};
        bool reads_tables = false;
        BANCADA_FIELDS(Reply, problem, text, reads_tables)
    };
};

// ---- Jobs for package tools. "done" has a `result` as above, or else a `problem`.

struct PackageSource {
    std::string url{};
    std::string scope{};          ///< For npm.
    std::string authorization{};  ///< An HTTP header's value; never sent to an installer.
    bool is_links = false;        ///< For pip: a page or folder of files, and not an index.
    BANCADA_FIELDS(PackageSource, url, scope, authorization, is_links)
};

struct FindIndex {
    static constexpr const char* kType = "index";
    std::string manager{};
    Strings files{};  ///< The text of the user's settings; later ones override earlier ones.
    std::map<std::string, std::string> environment{};
    BANCADA_FIELDS(FindIndex, manager, files, environment)
    struct Reply {
        std::vector<PackageSource> sources{};
        std::vector<PackageSource> logins{};  ///< Other paths on their hosts with a password.
        Strings folders{};                    ///< On the host, with packages in them.
        Strings hosts{};                      ///< Others that the index needs.
        std::string proxy{}, certificates{};
        BANCADA_FIELDS(Reply, sources, logins, folders, hosts, proxy, certificates)
    };
};

struct InstallPackages {
    static constexpr const char* kType = "install";
    std::string manager{};
    std::string action{};  ///< "add", "upgrade" or "remove".
    Strings specs{};
    std::string layer{};
    bool extends = false;  ///< Start from a copy of the layer as it is now.
    std::vector<PackageSource> sources{};
    BANCADA_FIELDS(InstallPackages, manager, action, specs, layer, extends, sources)
    using Reply = std::map<std::string, std::string>;  ///< The layer's versions, by package.
};

struct AuditPackages {
    static constexpr const char* kType = "audit";
    std::string workspace{};
    std::string database{};  ///< Empty to ask the online service.
    BANCADA_FIELDS(AuditPackages, workspace, database)
    struct Reply {
        std::vector<Strings> rows{};
        std::size_t checked = 0;
        Strings unchecked{};
        BANCADA_FIELDS(Reply, rows, checked, unchecked)
    };
};

template <typename Job>
json encode(const Job& job) {
    json message = job;
    message["type"] = Job::kType;
    return message;
}

}  // namespace bancada::guest

#undef BANCADA_FIELDS

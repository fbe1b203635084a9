#include "kernel/cell/supplies.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

using packages::Manager;
using packages::Order;
using packages::Pins;

bool is_manifest(const std::string& path) {
    const std::string name = fs::path(path).filename();
    return !workspace::is_hidden(path) &&
           ("/" + path).find("/node_modules/") == std::string::npos &&
           (name == "pyproject.toml" || name == "package.json" ||
            (name.starts_with("requirements") && name.ends_with(".txt")));
}

std::string describe_change(const Order& order, const Pins& before, const Pins& after) {
    std::vector<std::string> added, removed;
    for (const auto& [name, version] : after) {
        if (before.contains(name) && before.at(name) == version) continue;
        const bool asked_for = std::ranges::any_of(
            order.specs, [&](auto& spec) { return lower(spec).starts_with(name); });
        added.insert(asked_for ? added.begin() : added.end(),
                     name + " " + version.substr(0, version.find('=')));
    }
    for (const auto& [name, version] : before) {
        if (!after.contains(name)) removed.push_back(name);
    }
    if (added.empty() && removed.empty()) {
        return order.action == packages::Action::Remove
                   ? "Nothing was removed: only what a notebook installed can be."
                   : "Already there: " + listed(order.specs) + ".";
    }
    return (added.empty() ? "" : "Installed " + listed(added, 8) + ". ") +
           (removed.empty() ? "" : "Removed " + listed(removed, 8) + ". ") +
           "bancada.lock has the versions.";
}

}  // namespace

std::string magic_for(const Order& order) {
    return fmt::format("%{} install {}", name_of(order.manager), fmt::join(order.specs, " "));
}

packages::Progress Supplies::progress() {
    return [this](const std::string& status, const std::string& log) {
        const auto lines = split(trim(log), '\n');
        const auto last = std::views::drop(lines, std::max<long>(std::ssize(lines) - 6, 0));
        commentary_.show_progress(status, fmt::format("{}", fmt::join(last, "\n")));
    };
}

LayerNames Supplies::from_lock() {
    LayerNames layers;
    for (const auto& [manager, pins] : session_.lock.packages()) {
        if (session_.layers.restore(manager, pins, progress())) {
            commentary_.keep(output::aside(
                "progress", "Installed " + counted(pins.size(), name_of(manager) + " package") +
                                " from bancada.lock."));
        }
        layers[name_of(manager)] = name_of(manager);
    }
    if (!layers.empty()) session_.bench.set_packages(session_.layers.folder());
    return layers;
}

void Supplies::carry_out(const Order& order) {
    Pins before;
    std::string said;
    const auto locked = [&] { return before = session_.lock.packages()[order.manager]; };
    const auto record = [&](const Pins& after) {
        if (after != before) session_.lock.put_packages(order.manager, after);
        said = describe_change(order, before, after);
    };
    session_.layers.change(order, locked, record, progress());
    commentary_.keep(output::aside("packages", said));
}

bool Supplies::agreed(const Order& order, const std::string& reason) const {
    const std::string& policy = session_.settings.install_missing;
    if (policy != "ask" || !call_.frontend.input) return policy == "always";
    const std::string answer = lower(
        trim(call_.frontend.input(fmt::format("{} {}. Install with {}? [y/N] ", reason,
                                              listed(order.specs, 30), name_of(order.manager)),
                                  false)));
    return answer == "y" || answer == "yes";
}

bool Supplies::offer(const Order& order) {
    if (!agreed(order, "A model can invent a name, so check this one. The code needs"))
        return false;
    carry_out(order);
    return true;
}

std::vector<std::string> Supplies::find_manifests(const Mentions& mentions) const {
    std::map<std::string, std::vector<std::string>> by_folder;
    for (const auto& [path, entry] : session_.bench.workspace().tree()) {
        if (entry.kind == workspace::Kind::File && is_manifest(path))
            by_folder[workspace::parent_of(path)].push_back(path);
    }
    for (const auto& [folder, paths] : by_folder) {
        if (!folder.empty() && (mentions.names_word(folder) || mentions.names_something_in(folder)))
            return paths;
    }
    if (by_folder.empty()) return {};
    const auto& [top, paths] = *by_folder.begin();
    const auto is_inside = [&top](auto& other) {
        return top.empty() || (other.first + "/").starts_with(top + "/");
    };
    return std::ranges::all_of(by_folder, is_inside) ? paths : std::vector<std::string>();
}

std::vector<Order> Supplies::read_manifests(const std::vector<std::string>& paths) {
    if (paths.empty()) return {};
    const auto found = session_.bench.inspect({{"type", "manifests"}, {"paths", paths}});
    if (found.contains("problem"))
        throw Error("PackageError", shorten(found.value("problem", ""), 1000));
    if (const std::vector<std::string> left_out = found.at("left_out"); !left_out.empty()) {
        commentary_.keep(
            output::notice("Left out, for only names in the package index are installed: " +
                           shorten(listed(left_out), 500) + "."));
    }
    std::vector<Order> orders;
    if (found.at("in_image") != true) orders.push_back({Manager::Pip, found.at("pip")});
    if (!found.at("npm").empty()) orders.push_back({Manager::Npm, found.at("npm")});
    for (const Order& order : orders) packages::require_specs(order.manager, order.specs);
    return orders;
}

/// Imported, and changed by no cell since.
bool Supplies::is_users_own(const std::string& path) const {
    const auto revisions = workspace::revisions(session_.bench.workspace().log());
    for (const auto& revision : std::views::reverse(revisions)) {
        if (revision.differences.contains(path)) return revision.label == workspace::kImportLabel;
    }
    return false;
}

LayerNames Supplies::from_manifests(const Mentions& mentions) {
    LayerNames layers = from_lock();
    const auto paths = find_manifests(mentions);
    for (const auto& path : paths)
        layers.erase(name_of(path.ends_with(".json") ? Manager::Npm : Manager::Pip));
    for (const Order& order : read_manifests(paths)) {
        const std::string name = packages::Layers::name_for(order);
        if (!session_.layers.has(name)) {
            const bool own =
                std::ranges::all_of(paths, [&](auto& path) { return is_users_own(path); });
            if (!own && !agreed(order, "A cell may have written the manifest, which names")) {
                throw Error("PackageError",
                            listed(paths) + " may have been written by a cell, so " +
                                listed(order.specs) +
                                " was not installed. Answer yes when asked, import the manifest, "
                                "or set install_missing to \"always\".");
            }
            session_.layers.make(order, progress());
            commentary_.keep(output::aside("packages", "Installed " + listed(order.specs, 8) +
                                                           " for clean runs, from " +
                                                           listed(paths) + "."));
        }
        layers[name_of(order.manager)] = name;
        session_.bench.set_packages(session_.layers.folder());
    }
    return layers;
}

}  // namespace bancada::cell

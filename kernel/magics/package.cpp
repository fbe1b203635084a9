#include "kernel/cell/supplies.hpp"
#include "kernel/magics/handlers.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

using packages::Action;
using packages::Manager;
using packages::Order;

/// What people type out of habit, and that changes nothing here.
const std::set<std::string> kHarmless{
    "-q",     "-qq",        "--quiet", "-y", "--yes",   "--user", "--no-cache-dir",
    "--save", "--save-dev", "-D",      "-g", "--global"};
const std::map<std::string, Action> kVerbs{
    {"install", Action::Add},  {"i", Action::Add},          {"add", Action::Add},
    {"ci", Action::Add},       {"update", Action::Upgrade}, {"uninstall", Action::Remove},
    {"remove", Action::Remove}};

struct Wish {
    Order order;
    std::vector<std::string> manifests{};
};

Wish read_wish(Manager manager, std::vector<std::string> words) {
    Wish wish{{manager, {}}};
    if (!words.empty() && kVerbs.contains(words[0])) {
        wish.order.action = kVerbs.at(words[0]);
        words.erase(words.begin());
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const std::string next = i + 1 < words.size() ? words[i + 1] : "";
        if (word.starts_with('#')) break;
        if (word == "-U" || word == "--upgrade") {
            wish.order.action = Action::Upgrade;
        } else if ((word == "-r" || word == "--requirement") && !next.empty()) {
            wish.manifests.push_back(words[++i]);
        } else if ((word == "-c" || word == "--channel") && next == "conda-forge") {
            ++i;
        } else if (!word.starts_with('-')) {
            wish.order.specs.push_back(word);
        } else if (!kHarmless.contains(word)) {
            throw Error("UsageError",
                        shorten(word, 60) +
                            " is not an option here; there are -U and -r FILE. The index "
                            "comes from your own pip, npm or conda settings, and conda's channel "
                            "is conda-forge.");
        }
    }
    return wish;
}

Outcome list_packages(const Call& call) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [manager, pins] : call.session.lock.packages()) {
        for (const auto& [name, version] : pins) rows.push_back({name, version, name_of(manager)});
    }
    if (rows.empty())
        return say(call, "This folder has installed nothing. !pip list shows what every cell has.");
    call.frontend.display(
        output::listing({"Package", "Version", "From"}, rows, "!pip list shows the image's too."));
    return {};
}

std::vector<Order> orders_for(const Call& call, Supplies& supplies, const MagicCall& magic) {
    const auto named = std::ranges::find_if(
        packages::kManagers, [&](Manager each) { return "%" + name_of(each) == magic.name; });
    const bool any = named == packages::kManagers.end();
    auto [order, manifests] = read_wish(any ? Manager::Pip : *named, magic.arguments);

    std::vector<Order> orders;
    if (order.specs.empty() || !manifests.empty()) {
        Bench& bench = call.session.bench;
        const Mentions mentions(
            manifests.empty() ? "requirements.txt pyproject.toml package.json package-lock.json"
                              : listed(manifests, SIZE_MAX),
            true);
        import_named(bench.refreshed_workspace(), call.session.folder, mentions,
                     bench.attachments(), call.session.interrupt);
        if (manifests.empty() && order.action != Action::Remove)
            manifests = supplies.find_manifests(Mentions(""));
        if (manifests.empty())
            throw Error("UsageError",
                        "Name a package, as in: " + std::string(require_magic(magic.name).example));
        orders = supplies.read_manifests(manifests);
        std::erase_if(orders, [&, manager = order.manager](const Order& each) {
            return !any && each.manager != manager;
        });
        for (Order& each : orders) each.action = order.action;
    }
    Order tools{Manager::Conda, {}, order.action};
    std::erase_if(order.specs, [&](const std::string& word) {
        const auto packages = any || word == "compiler" ? packages::packages_of_tool(word)
                                                        : std::vector<std::string>();
        tools.specs.insert(tools.specs.end(), packages.begin(), packages.end());
        return !packages.empty();
    });
    for (const Order& each : {tools, order}) {
        packages::require_specs(each.manager, each.specs);
        if (!each.specs.empty()) orders.push_back(each);
    }
    return orders;
}

}  // namespace

Outcome install(const Call& call, const MagicCall& magic) {
    if (magic.arguments.size() == 1 &&
        (magic.arguments[0] == "list" || magic.arguments[0] == "freeze"))
        return list_packages(call);
    Commentary commentary(call.frontend);
    Supplies supplies(call, commentary);
    try {
        const auto orders = orders_for(call, supplies, magic);
        if (orders.empty()) return say(call, "The manifest names nothing that is missing.");
        for (const Order& order : orders) supplies.carry_out(order);
    } catch (...) {
        commentary.abandon();
        throw;
    }
    return {};
}

}  // namespace bancada::cell

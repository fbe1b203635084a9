#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bancada::packages {

enum class Manager { Pip, Npm, Conda };
inline constexpr std::array kManagers{Manager::Pip, Manager::Npm, Manager::Conda};

/// Each installed package's exact version, by name.
using Pins = std::map<std::string, std::string>;

std::string name_of(Manager manager);

/// Whether `spec` is a name in the index, with perhaps a version: no option, path, URL or channel.
bool is_spec(Manager manager, const std::string& spec);
void require_specs(Manager manager, const std::vector<std::string>& specs);
/// The specs that ask for exactly these versions; throws on one that is no spec.
std::vector<std::string> specs_of(Manager manager, const Pins& pins);

/// The package that provides a Python module.
std::string package_of_module(const std::string& module);
/// The conda packages that a word such as "compiler" stands for; none for other words.
std::vector<std::string> packages_of_tool(const std::string& word);

}  // namespace bancada::packages

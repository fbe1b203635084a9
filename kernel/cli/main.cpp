#include <CLI/CLI.hpp>
#include <iostream>

#include "kernel/cli/commands.hpp"
#include "kernel/jupyter/serve.hpp"
#include "kernel/settings/settings.hpp"

int main(int argc, char** argv) try {
    using namespace bancada;
    CLI::App app("A Jupyter kernel that turns prose into code and runs it in gVisor.", "bancada");
    app.set_version_flag("--version", version());
    app.require_subcommand(1);
    std::string connection_file, prefix, text;
    bool runsc_only = false;

    auto* kernel = app.add_subcommand("kernel", "Run the kernel; Jupyter does this");
    kernel->add_option("-f", connection_file, "The connection file")
        ->required()
        ->check(CLI::ExistingFile);
    kernel->allow_extras();  // some front ends add ipykernel's options
    auto* ask = app.add_subcommand("ask", "Run one cell in this folder and print its outputs");
    ask->add_option("text", text, "The cell: prose, code or a magic")->required();
    auto* install = app.add_subcommand("install", "Register the kernelspec for this user");
    install->add_option("--prefix", prefix, "Register it in this environment instead");
    auto* setup = app.add_subcommand("setup", "Build the sandbox image");
    auto* doctor = app.add_subcommand("doctor", "Say what is missing and how to fix it");
    doctor->add_flag("--runsc", runsc_only, "Check only for runsc");
    CLI11_PARSE(app, argc, argv);

    if (*kernel) jupyter::serve(connection_file);
    if (*ask) return cli::ask(text);
    if (*install) return cli::install(prefix);
    if (*setup) return cli::setup();
    return cli::doctor(runsc_only);
} catch (const std::exception& error) {
    std::cerr << "bancada: " << error.what() << '\n';
    return 1;
}

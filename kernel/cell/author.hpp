#pragma once

#include "kernel/cell/commentary.hpp"
#include "kernel/cell/receipt.hpp"
#include "kernel/cell/session.hpp"
#include "kernel/model/routing.hpp"

namespace bancada::cell {

/// Has a model write one prose cell's code, and write it again after a failure.
class Author {
public:
    /// Throws before anything is sent if the model cannot be asked.
    Author(const Call& call, const Cell& cell, const Mentions& mentions, Commentary& commentary,
           Receipt& receipt);

    /// The code; nothing if the model answered in words, which are then shown.
    std::optional<Code> write(bool vary);
    /// The next `write` is told of this failure.
    void tell(const Code& code, const output::Failure& failure, int line);
    bool saw_values() const { return saw_values_; }

private:
    struct Failed {
        Code code;
        std::string error;
        int line;
    };

    model::Conversation conversation_for(const std::string& model);
    std::optional<Code> code_in(const model::Reply& reply);

    const Call& call_;
    Session& session_;
    Commentary& commentary_;
    Receipt& receipt_;
    model::Context context_;
    model::Tab tab_;
    std::vector<model::Choice> choices_;
    std::vector<Failed> failures_;
    bool saw_values_ = false;
};

}  // namespace bancada::cell

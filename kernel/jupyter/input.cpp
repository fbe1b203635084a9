#include "kernel/jupyter/input.hpp"

#include <xeus-zmq/xmiddleware.hpp>
#include <zmq_addon.hpp>

#include "base/bytes.hpp"

namespace bancada::jupyter {

InputPrompt::InputPrompt(xeus::xkernel_configuration connection)
    : connection_(std::move(connection)), cancel_mark_(random_hex(16)) {}

std::string InputPrompt::ask(xeus::xinterpreter& interpreter, const std::string& prompt,
                             bool password, const Interrupt& interrupt) {
    std::string value = cancel_mark_;
    interpreter.register_input_handler([&](const std::string& reply) { value = reply; });
    waiting_ = true;
    // A mark with no interrupt is left over from one that came too late.
    while (value == cancel_mark_ && !interrupt.requested())
        interpreter.input_request(prompt, password);
    waiting_ = false;
    interpreter.register_input_handler(nullptr);
    interrupt.throw_if_requested();
    return value;
}

void InputPrompt::cancel() const {
    if (!waiting_) return;
    const std::string header = xeus::make_header("input_reply", "", "").dump();
    const std::string content = nl::json{{"value", cancel_mark_}}.dump();
    const std::string signature = to_hex(hmac_sha256(connection_.m_key, header + "{}{}" + content));
    zmq::multipart_t message;
    for (const auto& part :
         std::array<std::string, 6>{"<IDS|MSG>", signature, header, "{}", "{}", content}) {
        message.addstr(part);
    }
    zmq::context_t context;
    zmq::socket_t socket(context, zmq::socket_type::dealer);
    socket.set(zmq::sockopt::linger, 1000);
    const std::string ip =
        connection_.m_ip == "0.0.0.0" || connection_.m_ip == "*" ? "127.0.0.1" : connection_.m_ip;
    socket.connect(xeus::get_end_point(connection_.m_transport, ip, connection_.m_stdin_port));
    message.send(socket);
}

}  // namespace bancada::jupyter

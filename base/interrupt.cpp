#include "base/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>

namespace bancada {

Interrupt::Interrupt()
    : event_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an event")) {}

void Interrupt::request() {
    requested_ = true;
    eventfd_write(event_.get(), 1);
}

void Interrupt::clear() {
    requested_ = false;
    eventfd_t count = 0;
    eventfd_read(event_.get(), &count);
}

void Interrupt::throw_if_requested() const {
    if (requested_) throw Interrupted();
}

void Interrupt::sleep(std::chrono::milliseconds duration) const {
    pollfd event{fd(), POLLIN, 0};
    poll(&event, 1, static_cast<int>(duration.count()));
    throw_if_requested();
}

}  // namespace bancada

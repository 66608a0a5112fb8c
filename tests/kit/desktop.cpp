#include "kit/desktop.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <memory>
#include <thread>

namespace gnomon::testing {
namespace {

Display* connection(void* display) { return static_cast<Display*>(display); }

XWindowAttributes attributes(void* display, Window window) {
  XWindowAttributes result{};
  XGetWindowAttributes(connection(display), window, &result);
  return result;
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono;
  for (const auto end = steady_clock::now() + minutes(1); !condition(); std::this_thread::sleep_for(milliseconds(20))) {
    if (steady_clock::now() > end) return false;
  }
  return true;
}

Program::Program(const std::string& command) {
  const std::string line = fmt::format("cd '{0}' && exec env -u DISPLAY {1} >'{2}/out' 2>'{2}/err'",
                                       folder.path().string(), command, logs_.path().string());
  const char* arguments[] = {"sh", "-c", line.c_str(), nullptr};
  if (posix_spawnp(&process_, "sh", nullptr, nullptr, const_cast<char**>(arguments), environ) != 0)
    throw Error("cannot run sh");
}

Program::~Program() {
  if (process_ == 0) return;
  kill(process_, SIGTERM);
  waitpid(process_, nullptr, 0);
}

int Program::wait() {
  int status = 0;
  if (process_ != 0 && eventually([&] { return waitpid(process_, &status, WNOHANG) == process_; })) {
    process_ = 0;
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  return code_;
}

bool Program::prints(const std::string& text) const {
  return eventually([&] { return output().contains(text); });
}

// Xvfb picks a free display and prints its number.
Desktop::Desktop() : server_("Xvfb -displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset") {
  if (!server_.prints("\n")) throw Error("Xvfb did not start: " + server_.errors());
  name_ = fmt::format(":{}", std::stoi(server_.output()));
  display_ = XOpenDisplay(name_.c_str());
  if (!display_) throw Error("cannot connect to Xvfb");
}

Desktop::~Desktop() { XCloseDisplay(connection(display_)); }

unsigned long Desktop::window() const {
  Window found = 0;
  const bool shown = eventually([&] {
    Window root = 0, parent = 0, *children = nullptr;
    unsigned count = 0;
    XQueryTree(connection(display_), DefaultRootWindow(connection(display_)), &root, &parent, &children, &count);
    for (unsigned i = 0; i < count; ++i) {
      if (attributes(display_, children[i]).map_state == IsViewable) found = children[i];
    }
    XFree(children);
    return found != 0;
  });
  if (!shown) throw Error("no window opened");
  return found;
}

std::string Desktop::title() const {
  char* name = nullptr;
  XFetchName(connection(display_), window(), &name);
  const std::unique_ptr<char, int (*)(void*)> owner(name, XFree);
  return name ? name : "";
}

Image Desktop::picture() const {
  const Window shown = window();
  const XWindowAttributes shape = attributes(display_, shown);
  XImage* grabbed = XGetImage(connection(display_), shown, 0, 0, shape.width, shape.height, AllPlanes, ZPixmap);
  Image image{.width = uint32_t(shape.width), .height = uint32_t(shape.height)};
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const unsigned long pixel = XGetPixel(grabbed, x, y);
      image.pixels.insert(image.pixels.end(), {uint8_t(pixel >> 16), uint8_t(pixel >> 8), uint8_t(pixel), 255});
    }
  }
  XDestroyImage(grabbed);
  return image;
}

void Desktop::resize(int width, int height) const {
  XResizeWindow(connection(display_), window(), width, height);
  XSync(connection(display_), False);
}

void Desktop::requestClose() const {
  Display* display = connection(display_);
  XEvent event{.xclient = {.type = ClientMessage,
                           .window = window(),
                           .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                           .format = 32}};
  event.xclient.data.l[0] = long(XInternAtom(display, "WM_DELETE_WINDOW", False));
  XSendEvent(display, event.xclient.window, False, NoEventMask, &event);
  XSync(display, False);
}

void Desktop::xdotool(const std::string& commands) const {
  Program tool(variable() + "xdotool " + commands);
  if (tool.wait() != 0) throw Error("xdotool failed: " + tool.errors());
}

}  // namespace gnomon::testing

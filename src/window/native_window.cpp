#include "window/native_window.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "window/fail.h"

// Last, because Xlib defines macros with common names.
#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

namespace gnomon::window {
namespace {

struct SpecialKey {
  int key;
  unsigned short code;
  char32_t character;  // AppKit's, from the private use area where ASCII has none.
};

constexpr SpecialKey kSpecialKeys[] = {
    {GLFW_KEY_ENTER, 36, '\r'},     {GLFW_KEY_TAB, 48, '\t'},        {GLFW_KEY_SPACE, 49, ' '},
    {GLFW_KEY_BACKSPACE, 51, 0x7F}, {GLFW_KEY_ESCAPE, 53, 0x1B},     {GLFW_KEY_KP_ENTER, 76, 3},
    {GLFW_KEY_KP_DECIMAL, 65, '.'}, {GLFW_KEY_KP_MULTIPLY, 67, '*'}, {GLFW_KEY_KP_ADD, 69, '+'},
    {GLFW_KEY_KP_DIVIDE, 75, '/'},  {GLFW_KEY_KP_SUBTRACT, 78, '-'}, {GLFW_KEY_KP_0, 82, '0'},
    {GLFW_KEY_KP_1, 83, '1'},       {GLFW_KEY_KP_2, 84, '2'},        {GLFW_KEY_KP_3, 85, '3'},
    {GLFW_KEY_KP_4, 86, '4'},       {GLFW_KEY_KP_5, 87, '5'},        {GLFW_KEY_KP_6, 88, '6'},
    {GLFW_KEY_KP_7, 89, '7'},       {GLFW_KEY_KP_8, 91, '8'},        {GLFW_KEY_KP_9, 92, '9'},
    {GLFW_KEY_UP, 126, 0xF700},     {GLFW_KEY_DOWN, 125, 0xF701},    {GLFW_KEY_LEFT, 123, 0xF702},
    {GLFW_KEY_RIGHT, 124, 0xF703},  {GLFW_KEY_F1, 122, 0xF704},      {GLFW_KEY_F2, 120, 0xF705},
    {GLFW_KEY_F3, 99, 0xF706},      {GLFW_KEY_F4, 118, 0xF707},      {GLFW_KEY_F5, 96, 0xF708},
    {GLFW_KEY_F6, 97, 0xF709},      {GLFW_KEY_F7, 98, 0xF70A},       {GLFW_KEY_F8, 100, 0xF70B},
    {GLFW_KEY_F9, 101, 0xF70C},     {GLFW_KEY_F10, 109, 0xF70D},     {GLFW_KEY_F11, 103, 0xF70E},
    {GLFW_KEY_F12, 111, 0xF70F},    {GLFW_KEY_DELETE, 117, 0xF728},  {GLFW_KEY_HOME, 115, 0xF729},
    {GLFW_KEY_END, 119, 0xF72B},    {GLFW_KEY_PAGE_UP, 116, 0xF72C}, {GLFW_KEY_PAGE_DOWN, 121, 0xF72D},
};

struct ModifierKey {
  int key;
  unsigned short code;
  NS::EventModifierFlags flag;
};

constexpr ModifierKey kModifierKeys[] = {
    {GLFW_KEY_LEFT_SUPER, 55, NS::EventModifierFlagCommand},
    {GLFW_KEY_RIGHT_SUPER, 54, NS::EventModifierFlagCommand},
    {GLFW_KEY_LEFT_SHIFT, 56, NS::EventModifierFlagShift},
    {GLFW_KEY_RIGHT_SHIFT, 60, NS::EventModifierFlagShift},
    {GLFW_KEY_LEFT_ALT, 58, NS::EventModifierFlagOption},
    {GLFW_KEY_RIGHT_ALT, 61, NS::EventModifierFlagOption},
    {GLFW_KEY_LEFT_CONTROL, 59, NS::EventModifierFlagControl},
    {GLFW_KEY_RIGHT_CONTROL, 62, NS::EventModifierFlagControl},
};

// GLFW numbers these keys by their characters on a US keyboard. The place in this text is the Mac's code.
constexpr std::string_view kPrintableKeys = "ASDFHGZXCV_BQWERYT123465=97-80]OU[IP_LJ'K;\\,/NM.__`";
constexpr unsigned short kUnknownKey = 0xFFFF;

struct ButtonEvents {
  NS::EventType down, up, dragged;
};

constexpr std::array<ButtonEvents, 3> kButtons{{
    {NS::EventTypeLeftMouseDown, NS::EventTypeLeftMouseUp, NS::EventTypeLeftMouseDragged},
    {NS::EventTypeRightMouseDown, NS::EventTypeRightMouseUp, NS::EventTypeRightMouseDragged},
    {NS::EventTypeOtherMouseDown, NS::EventTypeOtherMouseUp, NS::EventTypeOtherMouseDragged},
}};

NS::String* toString(char32_t character) {
  const int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  char utf8[5]{char(trailing ? 0xFF80 >> trailing | character >> 6 * trailing : character)};
  for (int i = 1; i <= trailing; ++i) utf8[i] = char(0x80 | (character >> 6 * (trailing - i) & 0x3F));
  return NS::String::string(utf8, NS::UTF8StringEncoding);
}

template <auto Method, class... Arguments>
void forward(GLFWwindow* window, Arguments... arguments) {
  (static_cast<NativeWindow*>(glfwGetWindowUserPointer(window))->*Method)(arguments...);
}

[[noreturn]] void failToOpen() {
  const char* reason = nullptr;
  glfwGetError(&reason);
  fail(fmt::format("cannot open a window ({}). With no display, set GNOMON_FRAMES=N to save N frames as PNG files",
                   reason ? reason : "no reason given"));
}

}  // namespace

NativeWindow::NativeWindow(CGSize size, NS::WindowStyleMask style) : size_(size) {
  if (!glfwInit()) failToOpen();
  glfwDefaultWindowHints();
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_DECORATED, (style & NS::WindowStyleMaskTitled) != 0);
  glfwWindowHint(GLFW_RESIZABLE, (style & NS::WindowStyleMaskResizable) != 0);
  GLFWmonitor* monitor = style & NS::WindowStyleMaskFullScreen ? glfwGetPrimaryMonitor() : nullptr;
  if (monitor) size_ = CGSizeMake(glfwGetVideoMode(monitor)->width, glfwGetVideoMode(monitor)->height);
  window_ = glfwCreateWindow(std::max(1, int(size_.width)), std::max(1, int(size_.height)), "", monitor, nullptr);
  if (!window_) failToOpen();

  glfwSetWindowUserPointer(window_, this);
  glfwGetCursorPos(window_, &cursor_.x, &cursor_.y);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int) {
    forward<&NativeWindow::onKey>(window, key, scancode, action);
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    forward<&NativeWindow::onButton>(window, button, action);
  });
  glfwSetCharCallback(window_, forward<&NativeWindow::onCharacter>);
  glfwSetCursorPosCallback(window_, forward<&NativeWindow::onMove>);
  glfwSetScrollCallback(window_, forward<&NativeWindow::onScroll>);
  glfwSetFramebufferSizeCallback(window_, forward<&NativeWindow::onResize>);
  glfwSetWindowRefreshCallback(window_, forward<&NativeWindow::onDamage>);
}

NativeWindow::~NativeWindow() { glfwDestroyWindow(window_); }

void NativeWindow::gatherInput(double seconds) { seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents(); }

bool NativeWindow::closeRequested() const { return glfwWindowShouldClose(window_); }

void NativeWindow::show() {
  glfwShowWindow(window_);
  glfwFocusWindow(window_);
}

void NativeWindow::centre() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (!monitor) return;
  int x = 0, y = 0, width = 0, height = 0;
  glfwGetMonitorWorkarea(monitor, &x, &y, &width, &height);
  glfwSetWindowPos(window_, x + (width - size_.width) / 2, y + (height - size_.height) / 2);
}

void NativeWindow::setTitle(const char* title) { glfwSetWindowTitle(window_, title); }

void NativeWindow::setSize(CGSize size) {
  size_ = size;
  glfwSetWindowSize(window_, std::max(1, int(size.width)), std::max(1, int(size.height)));
}

metal::X11Window NativeWindow::handle() const { return {glfwGetX11Display(), glfwGetX11Window(window_)}; }

NS::Event* NativeWindow::addEvent(NS::EventType type) {
  NS::Event* event = events_.emplace_back(NS::TransferPtr(NS::Event::alloc())).get();
  event->setType(type);
  event->setLocationInWindow({cursor_.x, size_.height - cursor_.y});
  for (const ModifierKey& modifier : kModifierKeys) {
    if (glfwGetKey(window_, modifier.key) == GLFW_PRESS)
      event->setModifierFlags(event->modifierFlags() | modifier.flag);
  }
  return event;
}

void NativeWindow::onKey(int key, int scancode, int action) {
  if (const auto* modifier = std::ranges::find(kModifierKeys, key, &ModifierKey::key);
      modifier != std::end(kModifierKeys)) {
    if (action != GLFW_REPEAT) addEvent(NS::EventTypeFlagsChanged)->setKeyCode(modifier->code);
    return;
  }
  NS::Event* event = addEvent(action == GLFW_RELEASE ? NS::EventTypeKeyUp : NS::EventTypeKeyDown);
  event->setIsARepeat(action == GLFW_REPEAT);
  if (const auto* special = std::ranges::find(kSpecialKeys, key, &SpecialKey::key); special != std::end(kSpecialKeys)) {
    event->setKeyCode(special->code);
    event->setCharacters(toString(special->character));
  } else {
    const size_t code = key > 0 && key < 128 ? kPrintableKeys.find(char(key)) : std::string_view::npos;
    event->setKeyCode(code == std::string_view::npos ? kUnknownKey : code);
    const char* name = glfwGetKeyName(key, scancode);
    event->setCharacters(NS::String::string(name ? name : "", NS::UTF8StringEncoding));
  }
  event->setCharactersIgnoringModifiers(event->characters());
}

// GLFW reports what a key typed straight after the key.
void NativeWindow::onCharacter(char32_t character) {
  if (events_.empty() || events_.back()->type() != NS::EventTypeKeyDown)
    addEvent(NS::EventTypeKeyDown)->setKeyCode(kUnknownKey);
  events_.back()->setCharacters(toString(character));
}

void NativeWindow::onButton(int button, int action) {
  const ButtonEvents& types = kButtons[std::min(button, 2)];
  addEvent(action == GLFW_PRESS ? types.down : types.up)->setButtonNumber(button);
}

void NativeWindow::onMove(double x, double y) {
  const CGPoint from = std::exchange(cursor_, {x, y});
  NS::Event* event = addEvent(NS::EventTypeMouseMoved);
  event->setDeltaX(x - from.x);
  event->setDeltaY(y - from.y);
  for (int button = 2; button >= 0; --button) {
    if (glfwGetMouseButton(window_, button) != GLFW_PRESS) continue;
    event->setType(kButtons[button].dragged);
    event->setButtonNumber(button);
  }
}

void NativeWindow::onScroll(double x, double y) {
  NS::Event* event = addEvent(NS::EventTypeScrollWheel);
  event->setDeltaX(x);
  event->setDeltaY(y);
}

}  // namespace gnomon::window

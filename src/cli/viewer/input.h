// Passes AppKit's events to Dear ImGui.
#pragma once

#include <AppKit/NSEvent.hpp>
#include <deque>

namespace gnomon::viewer {

// NS::Event's codes, which index ImGuiIO::KeysDown.
enum Key : uint8_t {
  kKeyA = 0,
  kKeyS = 1,
  kKeyD = 2,
  kKeyF = 3,
  kKeyH = 4,
  kKeyZ = 6,
  kKeyX = 7,
  kKeyC = 8,
  kKeyV = 9,
  kKeyQ = 12,
  kKeyW = 13,
  kKeyE = 14,
  kKeyR = 15,
  kKeyY = 16,
  kKeyP = 35,
  kKeyReturn = 36,
  kKeyTab = 48,
  kKeySpace = 49,
  kKeyBackspace = 51,
  kKeyEscape = 53,
  kKeyEnter = 76,
  kKeyHome = 115,
  kKeyDelete = 117,
  kKeyEnd = 119,
  kKeyLeft = 123,
  kKeyRight = 124,
};

// ImGui sees only the state at the start of each frame. So that a slow frame loses no click, each press or release
// waits here for a frame of its own.
class Input {
 public:
  Input();
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  bool pending() const { return !events_.empty(); }
  // Call before ImGui::NewFrame.
  void feed();

 private:
  struct Entry {
    NS::SharedPtr<NS::Event> event;
    double windowHeight;
  };

  NS::Object* monitor_;
  std::deque<Entry> events_;
};

}  // namespace gnomon::viewer

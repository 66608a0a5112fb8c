#pragma once

#include "NSView.hpp"

namespace gnomon::window {
class NativeWindow;
}

namespace NS {

using WindowStyleMask = UInteger;
enum : WindowStyleMask {
  WindowStyleMaskBorderless = 0,
  WindowStyleMaskTitled = 1 << 0,
  WindowStyleMaskClosable = 1 << 1,
  WindowStyleMaskMiniaturizable = 1 << 2,
  WindowStyleMaskResizable = 1 << 3,
  WindowStyleMaskUtilityWindow = 1 << 4,
  WindowStyleMaskDocModalWindow = 1 << 6,
  WindowStyleMaskNonactivatingPanel = 1 << 7,
  WindowStyleMaskTexturedBackground = 1 << 8,
  WindowStyleMaskUnifiedTitleAndToolbar = 1 << 12,
  WindowStyleMaskHUDWindow = 1 << 13,
  WindowStyleMaskFullScreen = 1 << 14,
  WindowStyleMaskFullSizeContentView = 1 << 15,
};

enum BackingStoreType : UInteger { BackingStoreRetained = 0, BackingStoreNonretained = 1, BackingStoreBuffered = 2 };

// The window manager places it. The application keeps it alive from makeKeyAndOrderFront until close.
class Window : public Referencing<Window> {
 public:
  static Window* alloc() { return new Window; }
  Window* init(CGRect contentRect, WindowStyleMask styleMask, BackingStoreType backing, bool defer);

  View* contentView() const { return view_.get(); }
  void setContentView(const View* view);
  String* title() const { return title_.get(); }
  void setTitle(const String* title);
  CGRect frame() const { return frame_; }
  void setContentSize(CGSize size);
  WindowStyleMask styleMask() const { return style_; }
  CGFloat backingScaleFactor() const { return 1; }

  void makeKeyAndOrderFront(const Object* sender);
  void center();
  bool isVisible() const { return visible_; }
  void close();

 private:
  friend class Application;
  friend class View;
  Window();
  ~Window() override;
  void resized(CGSize size);
  void handleInput();

  CGRect frame_{};
  WindowStyleMask style_ = 0;
  bool visible_ = false;
  bool centred_ = false;
  SharedPtr<String> title_;
  SharedPtr<View> view_;
  std::unique_ptr<gnomon::window::NativeWindow> native_;
};

}  // namespace NS

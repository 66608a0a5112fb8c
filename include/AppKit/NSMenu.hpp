// No menu bar is drawn. Items are reached by their key equivalents, with Control or Super for Command.
#pragma once

#include "NSEvent.hpp"

namespace NS {

class MenuItem;
using MenuItemCallback = void (*)(void* unused, SEL name, const Object* sender);

class Menu : public Allocating<Menu> {
 public:
  using Allocating::init;
  Menu* init(const String* title);

  MenuItem* addItem(const String* title, SEL action, const String* keyEquivalent);
  void addItem(const MenuItem* item);
  Integer numberOfItems() const { return static_cast<Integer>(items_.size()); }
  MenuItem* itemAtIndex(Integer index) const { return items_.at(index).get(); }
  // Runs the first item, here or in a submenu, that the key matches.
  bool performKeyEquivalent(const Event* event);

  GNOMON_OBJECT_PROPERTY(String, title, setTitle);

 private:
  std::vector<SharedPtr<MenuItem>> items_;
};

class MenuItem : public Allocating<MenuItem> {
 public:
  static SEL registerActionCallback(const char* name, MenuItemCallback callback);
  static MenuItem* separatorItem() { return alloc()->autorelease(); }
  using Allocating::init;
  MenuItem* init(const String* title, SEL action, const String* keyEquivalent);

  GNOMON_OBJECT_PROPERTY(String, title, setTitle);
  GNOMON_OBJECT_PROPERTY(String, keyEquivalent, setKeyEquivalent);
  GNOMON_OBJECT_PROPERTY(Menu, submenu, setSubmenu);
  GNOMON_PROPERTY(SEL, action, setAction, nullptr);
  GNOMON_PROPERTY(bool, isEnabled, setEnabled, true);
  GNOMON_PROPERTY(EventModifierFlags, keyEquivalentModifierMask, setKeyEquivalentModifierMask,
                  EventModifierFlagCommand);
  EventModifierFlags KeyEquivalentModifierMask() const { return keyEquivalentModifierMask(); }
};

}  // namespace NS

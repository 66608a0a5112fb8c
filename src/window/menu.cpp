#include <AppKit/AppKit.hpp>
#include <map>

struct objc_selector {
  NS::MenuItemCallback callback;
};

namespace NS {
namespace {

bool matches(const MenuItem& item, const Event& event) {
  constexpr EventModifierFlags kCounted =
      EventModifierFlagShift | EventModifierFlagControl | EventModifierFlagOption | EventModifierFlagCommand;
  const String* key = item.keyEquivalent();
  if (!key || key->length() == 0 || !event.charactersIgnoringModifiers() ||
      key->caseInsensitiveCompare(event.charactersIgnoringModifiers()) != OrderedSame)
    return false;
  const bool capital = key->character(0) >= 'A' && key->character(0) <= 'Z';
  const EventModifierFlags wanted =
      (item.keyEquivalentModifierMask() & kCounted) | (capital ? EventModifierFlagShift : 0);
  const EventModifierFlags held = event.modifierFlags() & kCounted;
  const bool controlForCommand =
      (wanted ^ held) == (EventModifierFlagCommand | EventModifierFlagControl) && (held & EventModifierFlagControl);
  return held == wanted || controlForCommand;
}

}  // namespace

SEL MenuItem::registerActionCallback(const char* name, MenuItemCallback callback) {
  static auto* const selectors = new std::map<std::string, objc_selector>;
  return &((*selectors)[name] = {callback});
}

MenuItem* MenuItem::init(const String* title, SEL action, const String* keyEquivalent) {
  setTitle(title);
  setAction(action);
  setKeyEquivalent(keyEquivalent);
  return this;
}

Menu* Menu::init(const String* title) {
  setTitle(title);
  return this;
}

MenuItem* Menu::addItem(const String* title, SEL action, const String* keyEquivalent) {
  return items_.emplace_back(TransferPtr(MenuItem::alloc()->init(title, action, keyEquivalent))).get();
}

void Menu::addItem(const MenuItem* item) { items_.push_back(detail::hold(item)); }

bool Menu::performKeyEquivalent(const Event* event) {
  // A copy, because an action may change the menu.
  for (const SharedPtr<MenuItem>& item : std::vector(items_)) {
    if (!item->isEnabled()) continue;
    if (item->submenu() && item->submenu()->performKeyEquivalent(event)) return true;
    if (item->action() && item->action()->callback && matches(*item.get(), *event)) {
      item->action()->callback(nullptr, item->action(), item.get());
      return true;
    }
  }
  return false;
}

}  // namespace NS

// The words of MSL that the front end treats specially.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gnomon::msl {

enum class AttributeArgument { None, Word, Expression };

// None for an attribute that is not Metal's.
std::optional<AttributeArgument> argumentOfAttribute(std::string_view name);

// Each returns an error message, or nothing when the word is no such thing.
std::string refusalOfKeyword(std::string_view word);
std::string refusalOfAttribute(std::string_view name);
std::string refusalOfUndeclared(std::string_view name);

// What to write in place of a name from another shading language.
std::string_view metalSpellingOf(std::string_view name);

}  // namespace gnomon::msl

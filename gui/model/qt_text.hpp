#pragma once

#include <QFile>
#include <QStringList>
#include <filesystem>
#include <string_view>
#include <vector>

// The engine's text is UTF-8, and its paths are the system's bytes.
namespace wavelens {

inline QString to_qt(std::string_view text) { return QString::fromUtf8(text.data(), std::ssize(text)); }
inline QString path_text(const std::filesystem::path& path) { return QFile::decodeName(path.c_str()); }
inline std::filesystem::path to_path(const QString& text) { return QFile::encodeName(text).toStdString(); }
std::vector<std::filesystem::path> to_paths(const QStringList& names);

/// The engine's messages start in lower case and have no full stop, to follow a program's name.
QString as_sentence(std::string_view message);

/// Ends in "…" if it was longer than `most` characters.
inline QString shortened(const QString& text, int most = 300) {
    return text.size() > most ? text.left(most) + "…" : text;
}

/// Tool tips guess whether their text is HTML. This one shows `text` as it is, wrapped.
QString plain_tool_tip(const QString& text);

/// For menus, tabs and buttons, which take "&" to mark a shortcut.
inline QString without_mnemonics(QString text) { return text.replace('&', "&&"); }

/// An action's text as it is spoken or listed: "&Open…" gives "Open".
inline QString text_without_marks(QString text) {
    return text.replace("&&", "\n").remove('&').replace('\n', '&').remove(u'…');
}

}  // namespace wavelens

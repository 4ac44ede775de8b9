#include "core/reports/anonymous.hpp"

#include "core/diagnosis/desktop.hpp"
#include "core/model/lists.hpp"
#include "core/model/text.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr std::string_view word_ends = " \t\r\n'\"`()[]<>{},;=";

bool is_letter_or_digit(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool starts_with_uuid(std::string_view text) {
    constexpr std::string_view shape = "00000000-0000-0000-0000-000000000000";
    return text.size() >= shape.size() &&
           std::ranges::equal(shape, text.substr(0, shape.size()), [](char wanted, char c) {
               return wanted == '-' ? c == '-'
                                    : std::string_view("0123456789abcdefABCDEF").find(c) != std::string::npos;
           });
}

bool is_ip_address(std::string_view word) {
    word = word.substr(0, word.find(':'));
    word = word.substr(0, word.find_last_not_of('.') + 1);
    return std::ranges::count(word, '.') == 3 && word.find_first_not_of("0123456789.") == std::string::npos;
}

bool is_private_path(std::string_view word) {
    constexpr auto of_the_system =
        std::to_array<std::string_view>({"/sys/", "/proc/", "/dev/", "/usr/", "/lib/", "/lib64/", "/etc/"});
    const bool path =
        word.size() > 1 && (word.starts_with('/') || word.starts_with("./") || word.starts_with("../") ||
                            (word.starts_with('~') && word.find('/') != std::string::npos));
    return path && std::ranges::none_of(of_the_system, [&](auto folder) { return word.starts_with(folder); });
}

/// A word can be a search path, or a host and a path.
bool has_private_path(std::string_view word) {
    return std::ranges::any_of(split(word, ':'), is_private_path);
}

std::string without_uuids(std::string_view text) {
    std::string clear;
    while (!text.empty()) {
        const bool uuid = starts_with_uuid(text);
        clear += uuid ? "UUID" : text.substr(0, 1);
        text.remove_prefix(uuid ? 36 : 1);
    }
    return clear;
}

/// Replaces the words that say where something is.
std::string without_places(std::string_view text) {
    std::string clear;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, std::max<std::size_t>(1, text.find_first_of(word_ends)));
        const auto at = word.find('@');
        const bool login = at != std::string::npos && at > 0 && at + 1 < word.size();
        const std::string_view stand_in = has_private_path(word)         ? "PATH"
                                          : login || is_ip_address(word) ? "ADDRESS"
                                                                         : "";
        clear += stand_in.empty() ? word : stand_in;
        if (!stand_in.empty() && (word.ends_with(':') || word.ends_with('.'))) {
            clear += word.back();
        }
        text.remove_prefix(word.size());
    }
    return without_uuids(clear);
}

/// Calls `visit` with each text of the session that a person, a driver or the system wrote freely.
template <class AnySession, class Visit>
void for_free_text(AnySession& session, Visit visit) {
    visit(session.title);
    visit(session.notes);
    for (auto& problem : session.problems) {
        visit(problem.backend);
        visit(problem.reason);
        visit(problem.remedy);
    }
    for (auto& gap : session.telemetry.gaps) {
        visit(gap.reason);
    }
    const auto visit_reasons = [&](auto& results) {
        for (auto& result : results) {
            if (result.reason) {
                visit(*result.reason);
            }
        }
    };
    visit_reasons(session.results);
    for (auto& rerun : session.reruns) {
        visit_reasons(rerun.replaced);
    }
}

template <class AnySession, class Visit>
void for_process_names(AnySession& session, Visit visit) {
    for (auto& sample : session.telemetry.host) {
        for (auto& program : sample.programs) {
            visit(program.name);
        }
    }
    for (auto& sample : session.telemetry.gpu) {
        for (auto& client : sample.others) {
            visit(client.name);
        }
    }
}

/// The last words of ssh or a launcher can name hosts that the session does not know of.
void drop_words_of_link(std::string& reason) {
    const auto ended = std::min(reason.find("ssh ended ("), reason.find("launcher ended ("));
    reason = reason.substr(0, reason.find("; it last printed: ", ended));
}

/// "host 2", for the second of those names.
std::string numbered(std::string_view kind, const std::vector<std::string>& names, const std::string& name) {
    return fmt::format("{} {}", kind, std::ranges::find(names, name) - names.begin() + 1);
}

void clear_methods(std::vector<Result>& results) {
    for (Result& result : results) {
        if (result.measurement) {
            result.measurement->method = without_places(result.measurement->method);
        }
    }
}

} // namespace

void Anonymiser::learn_name(const std::string& name, const std::string& stand_in) {
    // A single letter names nobody, and would take letters out of every sentence.
    if (name.size() > 1) {
        stand_ins_.try_emplace(lowercase(name), stand_in);
        lengths_.insert(name.size());
    }
}

void Anonymiser::learn_host(const std::string& name) {
    learn_name(name, "HOST");
    if (!is_ip_address(name)) {
        learn_name(name.substr(0, name.find('.')), "HOST");
    }
}

void Anonymiser::learn_process(const std::string& name) {
    if (!name.empty() && !processes_.contains(name)) {
        const std::string_view kind = draws_desktop(name) ? unnamed_desktop : "program";
        const std::size_t number = processes_.size() + 1;
        processes_[name] = fmt::format("{} {}", kind, number);
        learn_name(name, fmt::format("{}-{}", kind, number)); // a space would end a path that holds the name
    }
}

void Anonymiser::learn_users(std::string_view text) {
    for (const std::string_view home : {"/home/", "/Users/"}) {
        for (auto at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
            constexpr std::size_t longest_name = 256;
            const std::string_view rest = text.substr(at + home.size(), longest_name);
            learn_name(std::string(
                           rest.substr(0, std::min(rest.find_first_of("/:"), rest.find_first_of(word_ends)))),
                       "USER");
        }
    }
}

void Anonymiser::learn(const Session& session) {
    learn_host(session.host.name);
    add_once(hosts_, session.host.name);
    for (const DeviceInfo& device : session.devices) {
        add_once(uuids_, device.uuid.value_or(""));
    }
    ++sessions_;
    std::string destination = session.request.host;
    destination.erase(0, destination.starts_with("ssh://") ? 6 : 0);
    if (const auto at = destination.rfind('@'); at != std::string::npos) {
        learn_name(destination.substr(0, at), "USER");
        destination.erase(0, at + 1);
    }
    learn_host(destination);
    learn_host(destination.substr(0, destination.find(':')));
    learn_name(session.request.via, "LAUNCHER");
    learn_users(session.request.via);
    // A session does not record its user, who is most often the one who exports it.
    if (const std::string user = path_from_environment("USER").string(); user != "root") {
        learn_name(user, "USER");
    }
    if (session.watch && !session.watch->command.empty()) {
        learn_name(std::filesystem::path(session.watch->command.front()).filename().string(), "PROGRAM");
        learn_users(join(session.watch->command, " "));
    }
    for_free_text(session, [&](const std::string& words) { learn_users(words); });
    for_process_names(session, [&](const std::string& name) { learn_process(name); });
}

std::string Anonymiser::without_names(std::string_view text) const {
    const std::string lower = lowercase(text);
    const auto is_edge = [&](std::size_t at) {
        return at == 0 || at == text.size() || !is_letter_or_digit(text[at - 1]) ||
               !is_letter_or_digit(text[at]);
    };
    std::string clear;
    for (std::size_t at = 0; at < text.size();) {
        const auto length =
            !is_edge(at) ? lengths_.end() : std::ranges::find_if(lengths_, [&](std::size_t size) {
                return size <= text.size() - at && is_edge(at + size) &&
                       stand_ins_.contains(std::string_view(lower).substr(at, size));
            });
        if (length == lengths_.end()) {
            clear += text[at++];
        } else {
            clear += stand_ins_.at(lower.substr(at, *length));
            at += *length;
        }
    }
    return clear;
}

std::string Anonymiser::text(std::string_view text) const {
    // Names first, since one can hold a path or a space; a path that held one is still a path.
    return without_places(without_names(without_uuids(text)));
}

Session Anonymiser::session(Session session) const {
    for_free_text(session, [&](std::string& words) {
        drop_words_of_link(words);
        words = text(words);
    });
    for_process_names(session, [&](std::string& name) {
        const auto found = processes_.find(name);
        name = found != processes_.end() ? found->second : "";
    });
    // A comparison must still tell one machine from two, and pair each card with itself.
    session.host.name = hosts_.size() > 1 ? numbered("host", hosts_, session.host.name) : "";
    session.request.host = session.request.host.empty() ? "" : "HOST";
    session.request.via = session.request.via.empty() ? "" : "LAUNCHER";
    if (session.watch && !session.watch->command.empty()) {
        session.watch->command = {"PROGRAM"};
    }
    // A host may be called "debian" or "h100", so names are not looked for in what describes the hardware.
    for (DeviceInfo& device : session.devices) {
        device.uuid = device.uuid && sessions_ > 1 ? std::optional(numbered("card", uuids_, *device.uuid))
                                                   : std::nullopt;
        device.name = without_uuids(device.name);
        device.driver = without_uuids(device.driver);
    }
    clear_methods(session.results);
    for (Rerun& rerun : session.reruns) {
        clear_methods(rerun.replaced);
    }
    return session;
}

Session anonymised(Session session) {
    Anonymiser anonymiser;
    anonymiser.learn(session);
    return anonymiser.session(std::move(session));
}

} // namespace gpuwb

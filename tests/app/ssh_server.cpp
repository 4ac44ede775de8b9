#include "tests/app/ssh_server.hpp"

#include "core/model/text.hpp"
#include "core/system/files.hpp"

#include <netinet/in.h>
#include <shadow.h>
#include <sys/socket.h>
#include <unistd.h>

namespace gpuwb::test {
namespace {

namespace fs = std::filesystem;

Descriptor bind_free_port() {
    Descriptor bound(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (bind(bound.get(), reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) != 0) {
        throw std::runtime_error("loopback has no free port");
    }
    return bound;
}

int port_of(const Descriptor& bound) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(bound.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

std::string in_quotes(const std::string& text) {
    return '"' + text + '"';
}

/// Without PAM, sshd refuses an account whose password is locked, even with a key.
bool root_is_locked() {
    const spwd* entry =
        geteuid() == 0 ? getspnam("root") : nullptr; // NOLINT(concurrency-mt-unsafe): one thread
    return entry != nullptr && entry->sp_pwdp[0] == '!';
}

} // namespace

SshServer::SshServer(const std::vector<std::string>& variables) : closed_port_(bind_free_port()) {
    for (const char* key : {"host", "user"}) {
        run_program({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder_ / key});
    }
    if (geteuid() == 0) {
        fs::create_directory("/run/sshd"); // as its service does: root's sshd needs this empty folder
    }
    // A home of its own keeps the user's start-up files out.
    std::string environment = in_quotes("HOME=" + folder_.path().string()) + " " +
                              in_quotes("PATH=" + program_folder().string() + ":/usr/bin:/bin");
    for (const std::string& variable : variables) {
        environment += " " + in_quotes(variable);
    }
    folder_.write("banner", "Authorised use only.\n");
    folder_.write("commands", "");
    start_logins_with("");
    folder_.write("sshd_config", join({"ListenAddress 127.0.0.1", "HostKey " + in_quotes(folder_ / "host"),
                                       "AuthorizedKeysFile " + in_quotes(folder_ / "user.pub"),
                                       "Banner " + in_quotes(folder_ / "banner"), "PidFile none",
                                       "StrictModes no", "PermitUserRC no",
                                       root_is_locked() ? "UsePAM yes" : "UsePAM no", "SetEnv " + environment,
                                       "ForceCommand exec sh " + shell_words({folder_ / "login"}), ""},
                                      "\n"));
    for (int tries = 0; tries < 3; ++tries) { // another test may take the port first
        if (const int port = port_of(bind_free_port()); listen_on(port)) {
            configure_client(port);
            return;
        }
    }
    throw std::runtime_error("sshd did not start: " + server_->error_tail());
}

bool SshServer::listen_on(int port) {
    Process& server =
        server_.emplace(std::vector<std::string>{"/usr/sbin/sshd", "-D", "-e", "-f", folder_ / "sshd_config",
                                                 "-p", std::to_string(port)},
                        "", Process::Kind::launcher);
    const auto listens = [&] { return server.error_tail().find("Server listening") != std::string::npos; };
    for (int tries = 0; tries < 600 && !listens() && !server.output_ended(); ++tries) {
        server.read_line(std::chrono::milliseconds(100));
    }
    return listens();
}

void SshServer::configure_client(int port) const {
    folder_.write("known_hosts", "lab " + folder_.read("host.pub") + "impostor " + folder_.read("user.pub"));
    folder_.write("ssh_config",
                  join({"Host stranger",
                        "HostKeyAlias stranger",
                        "Host impostor",
                        "HostKeyAlias impostor",
                        "Host locked",
                        "PubkeyAuthentication no",
                        "Host closed",
                        "Port " + std::to_string(port_of(closed_port_)),
                        "Host *",
                        "HostName 127.0.0.1",
                        "Port " + std::to_string(port),
                        "HostKeyAlias lab",
                        "IdentityFile " + in_quotes(folder_ / "user"),
                        "IdentitiesOnly yes",
                        "IdentityAgent none",
                        "UserKnownHostsFile " + in_quotes(folder_ / "known_hosts"),
                        "GlobalKnownHostsFile /dev/null",
                        "RequestTTY force", // settings that suit a login, and would spoil a pipe
                        "RemoteCommand tmux",
                        ""},
                       "\n"));
    folder_.write("bin/ssh", "#!/bin/sh\necho $$ > " + shell_words({folder_ / "client"}) +
                                 "\nexec /usr/bin/ssh -F " + shell_words({folder_ / "ssh_config"}) +
                                 " \"$@\"\n");
    fs::permissions(folder_ / "bin/ssh", fs::perms::owner_all);
}

void SshServer::start_logins_with(const std::string& commands) const {
    folder_.write("login", "echo \"$SSH_ORIGINAL_COMMAND\" >> ~/commands\n" + commands +
                               "\neval \"$SSH_ORIGINAL_COMMAND\"\n");
}

int SshServer::client() const {
    return std::stoi(folder_.read("client"));
}

} // namespace gpuwb::test

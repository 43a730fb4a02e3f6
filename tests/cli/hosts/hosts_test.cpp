// A book that GNU parallel makes over ssh. The other host is a server of the test's own on 127.0.0.1, which takes only
// a key that is made here. Neither side reads the user's or the system's configuration.
#include <csignal>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/base/spawn.hpp"
#include "engine/formats/pdf/recognition.hpp"
#include "tests/cli/cli_test.hpp"
#include "tests/io/pdf/pdf_samples.hpp"

namespace wavelens {
namespace {

constexpr const char* kSshServer = "/usr/sbin/sshd";

int free_loopback_port() {
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
    close(probe);
    return ntohs(address.sin_port);
}

/// For sshd's SetEnv: what the program needs of our environment to find its driver, and to run under a sanitizer.
std::string inherited_settings() {
    std::string settings;
    for (const char* name : {"OCL_ICD_VENDORS", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "LSAN_OPTIONS"})
        if (const char* value = std::getenv(name)) settings += fmt::format(R"( "{}={}")", name, value);
    return settings;
}

class OverSsh : public Cli {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(kSshServer)) GTEST_SKIP() << "openssh-server is not installed";
        if (shell("for tool in ssh rsync parallel qpdf pdftotext; do command -v $tool || exit 1; done").status != 0)
            GTEST_SKIP() << "one of openssh-client, rsync, parallel, qpdf and poppler-utils is not installed";
        if (std::ranges::count(installed_languages(), "eng") == 0)
            GTEST_SKIP() << "Tesseract's English is not installed";
        // Started by root, the server insists on this empty folder, which its service would make.
        if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
        start_server();
    }

    void TearDown() override {
        if (server_ == 0) return;
        kill(server_, SIGTERM);
        waitpid(server_, nullptr, 0);
    }

    /// Shell text, in which "$CLI" is the program.
    CliRun shell(const std::string& script) {
        put_file(folder / "script", script);
        return cli("", "sh -e script");
    }

private:
    void start_server() {
        const CliRun keys = shell(R"(
            for name in host user; do ssh-keygen -q -t ed25519 -N '' -f $name; done
            sed 's/^/there /' host.pub > known_hosts)");
        ASSERT_EQ(keys.status, 0) << keys.err;
        const int port = free_loopback_port();
        put_file(folder / "server.conf", fmt::format(R"(ListenAddress 127.0.0.1:{1}
            HostKey "{0}/host"
            AuthorizedKeysFile "{0}/user.pub"
            AuthenticationMethods publickey
            DisableForwarding yes
            PermitUserRC no
            PidFile none
            StrictModes no
            SetEnv "HOME={0}/there" {2}
            )",
                                                     folder.path().string(), port, inherited_settings()));
        put_file(folder / "client.conf", fmt::format(R"(HostName 127.0.0.1
            Port {1}
            HostKeyAlias there
            UserKnownHostsFile "{0}/known_hosts"
            GlobalKnownHostsFile none
            StrictHostKeyChecking yes
            IdentityFile "{0}/user"
            IdentityAgent none
            IdentitiesOnly yes
            BatchMode yes
            )",
                                                     folder.path().string(), port));
        std::filesystem::create_directory(folder / "there");
        put_file(folder / "server.log", "");
        ASSERT_EQ(spawn({kSshServer, "-D", "-f", folder / "server.conf", "-E", folder / "server.log"}, {}, server_), 0);
        // Nothing connects until our own server has the port.
        while (file_content(folder / "server.log").find("Server listening") == std::string::npos) {
            if (waitpid(server_, nullptr, WNOHANG) != 0) {
                server_ = 0;
                FAIL() << file_content(folder / "server.log");
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }

    pid_t server_ = 0;
};

TEST_F(OverSsh, PagesMadeOnAnotherHostBindIntoTheBookThatOneRunMakes) {
    int number = 8;
    for (const char* word : {"harbour", "mountain", "library"}) {
        const std::string text = fmt::format("BT /F 12 Tf 20 60 Td (The old {} stands here) Tj ET", word);
        put_file(folder / "printed.pdf", PdfSample{text, {}, "/MediaBox [0 0 240 96]"}.file());
        put(fmt::format("scans/{}.png", ++number), picture("printed.pdf"));
    }
    const CliRun run = shell(R"(
        PARALLEL_HOME="$FOLDER" parallel --will-cite -j2 --ssh "ssh -F $FOLDER/client.conf" -S 2/there \
            --workdir "$FOLDER/there" --trc {.}.pdf "$CLI" run {} -o {.}.pdf --ocr eng ::: scans/*.png
        "$CLI" run scans/9.pdf scans/10.pdf scans/11.pdf -o bound.pdf --title Far
        "$CLI" run scans/9.png scans/10.png scans/11.png -o whole.pdf --title Far --ocr eng
        qpdf --check bound.pdf
        for book in bound whole; do pdftotext -bbox $book.pdf; pdfimages -all $book.pdf $book; done
        cmp bound.html whole.html
        for image in whole-*; do cmp $image bound-${image#whole-}; done
        pdftotext bound.pdf -)");
    ASSERT_EQ(run.status, 0) << run.out << run.err << file_content(folder / "server.log");
    EXPECT_THAT(run.out, testing::ContainsRegex("old harbour stands.*old mountain stands.*old library stands"));
    EXPECT_THAT(file_content(folder / "server.log"), HasSubstr("Accepted publickey"));
}

}  // namespace
}  // namespace wavelens

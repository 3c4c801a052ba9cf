package io.freshet.cli.serve;

import com.google.common.base.CharMatcher;
import io.freshet.cli.postgres.PostgresService;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.runtime.Access;
import io.freshet.runtime.LocalPaths;
import io.freshet.runtime.Quantities;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code freshet serve}. Secrets come from files or the environment, since any user can see a command line. */
final class ServerOptions {
    private static final String PASSWORD = "FRESHET_PASSWORD";
    private static final String TOKEN = "FRESHET_TOKEN";
    private static final String QUERY_MEMORY = "--query-memory";
    private static final String SEND_TIMEOUT = "--send-timeout";

    @Option(names = "--host", paramLabel = "ADDRESS", description = "Where to listen. Default: 127.0.0.1.")
    String host = "127.0.0.1";

    @Option(names = "--port", paramLabel = "N", description = "For PostgreSQL clients; 0 picks one. Default: 4566.")
    int port = 4566;

    @Option(names = "--http-port", paramLabel = "N", description = "For the catalog, metrics and page. Default: 8181.")
    int httpPort = 8181;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "The clients' password. Or set " + PASSWORD + ".")
    @Nullable
    Path passwordFile;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "The bearer token for HTTP. Or set " + TOKEN + ".")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "A PEM certificate chain. Both ports then require TLS.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, as unencrypted PKCS #8 PEM.")
    @Nullable
    Path key;

    @Option(
            names = "--allow-path",
            paramLabel = "DIR",
            description = "A folder whose files SQL may name. Default: any on loopback, and otherwise none.")
    List<Path> allowedFolders = new ArrayList<>();

    @Option(names = "--max-connections", paramLabel = "N", description = "Of PostgreSQL clients. Default: 100.")
    int connections = 100;

    @Option(
            names = QUERY_MEMORY,
            paramLabel = "SIZE",
            description = "The rows that one query may hold. Default: 256MB.")
    String queryMemory = "256MB";

    @Option(names = SEND_TIMEOUT, paramLabel = "TIME", description = "Drops a client that reads nothing. Default: 60s.")
    String sendTimeout = "60s";

    PostgresService.Limits limits() {
        if (connections < 1 || connections > 10_000) {
            throw invalid("--max-connections must be from 1 to 10000", null);
        }
        Options options = new Options("serve", Map.of(QUERY_MEMORY, queryMemory, SEND_TIMEOUT, sendTimeout));
        return new PostgresService.Limits(
                connections,
                Quantities.bytes(options, QUERY_MEMORY).orElseThrow(),
                Runtime.getRuntime().maxMemory() / 8,
                Duration.ofMillis(Quantities.millis(options, SEND_TIMEOUT).orElseThrow()));
    }

    Exposure exposure(Map<String, String> environment) {
        if (IntStream.of(port, httpPort).anyMatch(number -> number < 0 || number > Character.MAX_VALUE)) {
            throw invalid("a port must be from 0 to 65535", null);
        }
        InetAddress address;
        try {
            address = InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw invalid("--host " + host + " is no known address", null);
        }
        String password = secret(passwordFile, environment.get(PASSWORD), "password");
        String token = secret(tokenFile, environment.get(TOKEN), "token");
        List<String> missing = new ArrayList<>();
        if (password == null) {
            missing.add("a password (--password-file or " + PASSWORD + ")");
        }
        if (token == null) {
            missing.add("a token (--token-file or " + TOKEN + ")");
        }
        if (!address.isLoopbackAddress() && !missing.isEmpty()) {
            throw invalid(
                    host + " is not a loopback address, so the server needs " + String.join(" and ", missing), null);
        }
        boolean open = address.isLoopbackAddress() && allowedFolders.isEmpty();
        return new Exposure(
                address, password, token, tls(), open ? Access.ALL : within(new LocalPaths(allowedFolders)));
    }

    private static Access within(LocalPaths paths) {
        return new Access() {
            @Override
            public void checkLocation(String location) {
                if (!paths.allows(location)) {
                    throw new FreshetException(
                            ErrorCode.ACCESS_DENIED,
                            "cannot use the server's path '" + location + "', which is not under any --allow-path");
                }
            }
        };
    }

    private static @Nullable String secret(@Nullable Path file, @Nullable String variable, String noun) {
        try {
            String secret =
                    file == null ? variable : CharMatcher.anyOf("\r\n").trimTrailingFrom(Files.readString(file));
            if (secret != null && secret.isBlank()) {
                throw invalid("the " + noun + " is empty", null);
            }
            return secret;
        } catch (IOException e) {
            throw invalid("cannot read the " + noun + " from " + file, e);
        }
    }

    private @Nullable SslContext tls() {
        if (certificate == null && key == null) {
            return null;
        }
        if (certificate == null || key == null) {
            throw invalid("--tls-cert and --tls-key need each other", null);
        }
        try {
            return SslContextBuilder.forServer(certificate.toFile(), key.toFile())
                    .build();
        } catch (IOException | IllegalArgumentException e) {
            throw invalid("cannot set up TLS: " + FreshetException.describe(e), e);
        }
    }

    private static FreshetException invalid(String message, @Nullable Throwable cause) {
        return new FreshetException(ErrorCode.INVALID_OPTION, message, cause);
    }
}

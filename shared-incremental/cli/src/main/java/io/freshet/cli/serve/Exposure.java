package io.freshet.cli.serve;

import io.freshet.runtime.Access;
import io.netty.handler.ssl.SslContext;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Where the server listens, and what it asks of clients. Its text form has no secret. */
record Exposure(
        InetAddress host,
        @Nullable String password,
        @Nullable String token,
        @Nullable SslContext tls,
        Access access) {
    @Override
    public String toString() {
        return host.toString();
    }
}

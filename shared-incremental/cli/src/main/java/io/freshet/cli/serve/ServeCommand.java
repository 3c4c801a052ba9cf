package io.freshet.cli.serve;

import com.google.common.net.InetAddresses;
import io.freshet.cli.http.HttpService;
import io.freshet.cli.postgres.PostgresService;
import io.freshet.cli.process.HomeOption;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code freshet serve} command. */
@Command(
        name = "serve",
        sortOptions = false,
        description =
                "Maintains the views, and serves PostgreSQL clients, the Iceberg catalog, metrics and a status page.")
public final class ServeCommand implements Callable<Integer> {
    private final Streams streams;
    private final Lifetime lifetime;

    @Mixin
    HomeOption home = new HomeOption();

    @Mixin
    ServerOptions options = new ServerOptions();

    public ServeCommand(Streams streams, Lifetime lifetime) {
        this.streams = streams;
        this.lifetime = lifetime;
    }

    @Override
    public Integer call() {
        lifetime.stopOnRequest();
        Exposure exposure = options.exposure(System.getenv());
        PostgresService.Limits limits = options.limits();
        Map<String, String> values = new HashMap<>(Settings.read(home.path()));
        values.putIfAbsent("maintain", "true");
        Settings settings = Settings.of(home.path(), values);
        if (!exposure.host().isLoopbackAddress() && exposure.tls() == null) {
            streams.remark("warning: without --tls-cert, queries, rows and the token cross the network unencrypted");
        }
        Listeners listeners = lifetime.open(Listeners::new);
        HttpService http = lifetime.open(() -> new HttpService(settings, exposure.token(), exposure.tls()));
        int httpPort = listeners.listen(
                exposure.host(), options.httpPort, "--http-port", HttpService.MOST_CONNECTIONS, http::accept);
        Freshet freshet = lifetime.open(() -> Freshet.open(settings));
        PostgresService postgres = lifetime.open(
                () -> new PostgresService(freshet, limits, exposure.access(), exposure.password(), exposure.tls()));
        // There is room beyond the limit, so that a client can still cancel, or be told why it is refused.
        int port = listeners.listen(
                exposure.host(), options.port, "--port", 2 * limits.connections() + 16, postgres::accept);
        lifetime.open(() -> http.watch(freshet, postgres));

        String site = (exposure.tls() == null ? "http://" : "https://") + InetAddresses.toUriString(exposure.host())
                + ":" + httpPort;
        streams.print("PostgreSQL   psql -h " + InetAddresses.toAddrString(exposure.host()) + " -p " + port
                + " -d dev -U root");
        if (settings.embedded()) {
            streams.print("Catalog      " + site + "/catalog");
        }
        streams.print("Metrics      " + site + "/metrics");
        streams.print("Status       " + site + "/");
        lifetime.awaitStop();
        return 0;
    }
}

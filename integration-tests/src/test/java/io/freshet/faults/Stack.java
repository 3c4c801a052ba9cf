package io.freshet.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.freshet.cli.kafka.LocalBroker;
import io.freshet.connectors.Topics;
import io.freshet.shell.Shell;
import io.freshet.testing.Patience;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import io.freshet.testing.TcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A pipeline from Kafka and PostgreSQL into views and sinks, on a REST catalog and MinIO. Freshet reaches each service
 * through a proxy; the test reaches them directly, and judges the results with neither Freshet's code nor its help.
 */
final class Stack implements AutoCloseable {
    private static final String HOLDINGS =
            "SELECT c.id % 7 AS branch, sum(c.balance + s.balance) AS held FROM checking c JOIN savings s ON c.id = s.id GROUP BY c.id % 7";

    enum Service {
        KAFKA,
        MINIO,
        CATALOG,
        POSTGRES
    }

    /** Of the deployment, its schema and its sinks' namespace. */
    final String name = Services.uniqueName();

    final String database = PostgresService.shared().createDatabase();
    final Traffic traffic;

    private final Path folder;
    private final Map<Service, TcpProxy> proxies = new EnumMap<>(Service.class);
    private final LocalBroker broker;
    private final RESTCatalog catalog = new RESTCatalog();
    private final List<Shell> shells = new ArrayList<>();

    Stack(Path folder) throws Exception {
        this.folder = folder;
        Files.writeString(folder.resolve("key"), Base64.getEncoder().encodeToString(new byte[32]));
        String listener;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            listener = "127.0.0.1:" + free.getLocalPort();
            proxies.put(Service.KAFKA, new TcpProxy("tcp://" + listener));
        }
        // A broker tells its clients where to find it, so the shared one cannot be put behind a proxy.
        broker = LocalBroker.start(folder.resolve("kafka"), 0, settings -> {
            Map<String, String> more = new HashMap<>(settings);
            more.merge("listeners", ",PROXIED://" + listener, String::concat);
            more.merge("advertised.listeners", ",PROXIED://" + address(Service.KAFKA), String::concat);
            more.merge("listener.security.protocol.map", ",PROXIED:PLAINTEXT", String::concat);
            return more;
        });
        proxies.put(Service.MINIO, new TcpProxy(Services.s3().endpoint()));
        proxies.put(Service.CATALOG, new TcpProxy(Services.restCatalog().uri()));
        proxies.put(
                Service.POSTGRES,
                new TcpProxy("tcp://%s:%d"
                        .formatted(
                                PostgresService.shared().host(),
                                PostgresService.shared().port())));
        Map<String, String> properties = new HashMap<>(Services.restCatalog().icebergProperties());
        properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
        catalog.initialize("judge", properties);
        traffic = new Traffic(broker.address(), PostgresService.shared().connect(database));
    }

    TcpProxy proxy(Service service) {
        return proxies.get(service);
    }

    private String address(Service service) {
        return URI.create(proxy(service).uri()).getAuthority();
    }

    /** Starts a process that wants the lease. Its log is {@link #log}, and its home holds only its settings. */
    Shell start(String process, String... jvmOptions) throws IOException {
        Path home = Files.createDirectories(home(process));
        Map<String, String> settings = new HashMap<>(Services.restCatalog().options());
        settings.putAll(Map.of(
                "catalog.uri",
                proxy(Service.CATALOG).uri(),
                "s3.endpoint",
                proxy(Service.MINIO).uri(),
                "deployment",
                name,
                "maintain",
                "true",
                "parallelism",
                "2",
                "checkpoint.interval",
                "2s",
                "secret.key.file",
                folder.resolve("key").toString()));
        Shell.configure(home, settings);
        ProcessBuilder command = Shell.commandOn(home);
        command.command().addAll(command.command().indexOf("io.freshet.cli.Main"), List.of(jvmOptions));
        shells.add(new Shell(command, folder.resolve(process + ".log")));
        return Iterables.getLast(shells);
    }

    Path home(String process) {
        return folder.resolve(process);
    }

    String log(String process) throws IOException {
        return Files.readString(folder.resolve(process + ".log"));
    }

    /** Defines a pipeline whose state and tables have a bounded size, however long the traffic lasts. */
    void define(Shell shell) throws IOException {
        String kafka = "connector = 'kafka', properties.sync.call.timeout = '15s', properties.bootstrap.server = '"
                + address(Service.KAFKA) + "'";
        String password = "password = '" + PostgresService.PASSWORD + "'";
        String script = """
                CREATE SCHEMA @;
                CREATE SOURCE @.events (n BIGINT, k BIGINT)
                  WITH (%1$s, topic = 'events', scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON;
                CREATE SOURCE @.bank WITH (connector = 'postgres-cdc', hostname = '127.0.0.1', port = '%2$d',
                  username = '%3$s', %4$s, database.name = '%5$s');
                CREATE TABLE @.checking (*) FROM @.bank TABLE 'public.checking';
                CREATE TABLE @.savings (*) FROM @.bank TABLE 'public.savings';
                CREATE MATERIALIZED VIEW @.totals AS SELECT k, count(*) AS n, sum(n) AS total FROM @.events GROUP BY k;
                CREATE SINK @.holdings AS %6$s
                  WITH (connector = 'iceberg', type = 'upsert', database.name = '@', table.name = 'held');
                CREATE SINK @.samples AS SELECT n FROM @.events WHERE k = 0
                  WITH (%1$s, topic = 'samples') FORMAT PLAIN ENCODE JSON;
                CREATE SINK @.report FROM @.totals WITH (connector = 'jdbc', jdbc.url = 'jdbc:postgresql://127.0.0.1:%2$d/%5$s',
                  user = '%3$s', %4$s, table.name = 'report', type = 'upsert', jdbc.query.timeout = '10');
                FLUSH""".formatted(
                        kafka,
                        URI.create(proxy(Service.POSTGRES).uri()).getPort(),
                        PostgresService.USER,
                        password,
                        database,
                        HOLDINGS.replaceAll("checking|savings", "@.$0"));
        for (String statement : Splitter.on(';').split(script.replace("@", name))) {
            shell.run(statement);
        }
    }

    /** The pipeline's Iceberg tables. */
    List<Table> tables() {
        return Stream.of("checking", "savings", "totals", "held")
                .map(this::table)
                .toList();
    }

    private Table table(String table) {
        return catalog.loadTable(TableIdentifier.of(name, table));
    }

    /** Stops the traffic, and waits until every output is exact, with no FLUSH and no other help. */
    void awaitExactResults() throws Exception {
        traffic.pause();
        Map<Long, LongSummaryStatistics> byKey = LongStream.range(0, traffic.events())
                .boxed()
                .collect(Collectors.groupingBy(n -> n % Traffic.KEYS, Collectors.summarizingLong(n -> n)));
        List<String> totals = byKey.entrySet().stream()
                .map(key -> key.getKey() + " " + key.getValue().getCount() + " "
                        + key.getValue().getSum())
                .sorted()
                .toList();
        List<String> samples = LongStream.range(0, traffic.events())
                .filter(n -> n % Traffic.KEYS == 0)
                .mapToObj("{\"n\":%d}"::formatted)
                .sorted()
                .toList();
        Patience.until(() ->
                assertThat(query("SELECT k, n, total::bigint FROM report")).isEqualTo(totals));
        Patience.until(() -> assertThat(committed("totals")).isEqualTo(totals));
        Patience.until(() -> assertThat(committed("held")).isEqualTo(query(HOLDINGS)));
        for (String table : List.of("checking", "savings")) {
            Patience.until(() -> assertThat(committed(table)).isEqualTo(query("SELECT * FROM " + table)));
        }
        Patience.until(() -> assertThat(Topics.committed(broker.address(), "samples").stream()
                        .map(ConsumerRecord::value)
                        .sorted())
                .containsExactlyElementsOf(samples));
    }

    List<String> committed(String table) throws IOException {
        Table loaded = table(table);
        try (CloseableIterable<Record> rows = IcebergGenerics.read(loaded).build()) {
            return Streams.stream(rows)
                    .map(row -> IntStream.range(0, loaded.schema().columns().size())
                            .mapToObj(column -> row.get(column).toString())
                            .collect(Collectors.joining(" ")))
                    .sorted()
                    .toList();
        }
    }

    /** PostgreSQL's answer, sorted. */
    List<String> query(String sql) throws SQLException {
        try (Connection connection = PostgresService.shared().connect(database);
                ResultSet result = connection
                        .createStatement()
                        .executeQuery("SELECT translate(q::text, ',()', ' ') FROM (" + sql + ") AS q")) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(result.getString(1));
            }
            return rows.stream().sorted().toList();
        }
    }

    @Override
    public void close() throws Exception {
        shells.forEach(Shell::kill);
        try (broker;
                catalog;
                traffic) {
            for (TcpProxy proxy : proxies.values()) {
                proxy.close();
            }
        }
    }
}

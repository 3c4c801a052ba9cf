package io.freshet.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.freshet.connectors.Topics;
import io.freshet.shell.Shell;
import io.freshet.testing.Article;
import io.freshet.testing.Services;
import io.freshet.testing.TcpProxy;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The payments article against a REST catalog, MinIO and Kafka. {@code -Dkills=N} makes it longer. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class PaymentsIT {
    private static final int KILLS = Integer.getInteger("kills", 2);
    private static final int BURST = 40;

    @TempDir
    Path home;

    private final Random random = new Random(Long.getLong("seeds", 1));
    private final String database = Services.uniqueName();
    private final String events = Services.kafka().createTopic(3);
    private final String alerts = Services.kafka().createTopic(1);
    private final List<Payment> sent = new ArrayList<>();
    private final LakeReader lake = new LakeReader();
    private Shell shell;

    @Test
    void tablesAndAlertsAreExactAndAgreeAtEachEpochThroughKillsAndOutages() throws Exception {
        Shell.configure(home, Map.of("checkpoint.interval", "500ms", "parallelism", "2"));
        try (lake;
                TcpProxy catalog = new TcpProxy(Services.restCatalog().uri());
                TcpProxy store = new TcpProxy(Services.s3().endpoint())) {
            List<String> statements = Article.read("payments.txt")
                    .onRestCatalog("s3://payments-lakehouse/warehouse")
                    .with(Services.restCatalog().uri(), catalog.uri())
                    .with(Services.s3().endpoint(), store.uri())
                    .with("payments.events", events)
                    .with("fraud.alerts", alerts)
                    .with("'payments'", "'" + database + "'")
                    .script();
            assertThat(statements).hasSize(12);
            shell = new Shell(home);
            for (String statement : statements) {
                shell.run(statement);
            }
            assertThat(shell.run("SHOW SINKS")).hasSize(4);
            sendAndFlush();

            store.set(TcpProxy.State.HANGING);
            awaitViewsAndAlertsAlone();
            await(
                    "SHOW SINK BACKPRESSURE",
                    rows -> rows.stream()
                            .anyMatch(row -> row.get(0).equals("payments_raw_sink")
                                    && row.get(3).equals("" + BURST)));
            store.set(TcpProxy.State.UP);

            for (int kill = 0; kill < KILLS; kill++) {
                boolean outage = kill % 2 == 1;
                sendForAWhile();
                readAtOneEpoch();
                catalog.set(outage ? TcpProxy.State.DOWN : TcpProxy.State.UP);
                sendForAWhile();
                shell.kill();
                shell = new Shell(home);
                if (outage) {
                    awaitViewsAndAlertsAlone();
                    await(
                            "SHOW SINK BACKPRESSURE",
                            rows -> rows.stream()
                                            .filter(row -> row.get(1).equals("failing"))
                                            .count()
                                    == 3);
                    readAtOneEpoch();
                    catalog.set(TcpProxy.State.UP);
                }
            }
            await(
                    "SHOW SINK BACKPRESSURE",
                    rows -> rows.stream().allMatch(row -> row.get(1).equals("running")));

            sendAndFlush();
            Table history = lake.table(database, "fraud_signals");
            assertThat(Stream.of("raw_events", "merchant_hourly_stats")
                            .map(name -> lake.table(database, name).properties().get("freshet.epoch")))
                    .containsOnly(history.properties().get("freshet.epoch"));
            checkAlerts(LakeReader.rows(history, history.currentSnapshot().snapshotId()));
        } finally {
            Optional.ofNullable(shell).ifPresent(Shell::kill);
        }
    }

    private void send() {
        List<Payment> burst = IntStream.range(sent.size(), sent.size() + BURST)
                .mapToObj(number -> Payment.random(random, number))
                .toList();
        Services.kafka().send(events, Lists.transform(burst, Payment::json));
        sent.addAll(burst);
    }

    private void sendForAWhile() throws InterruptedException {
        for (int burst = 2 + random.nextInt(6); burst > 0; burst--) {
            send();
            Thread.sleep(random.nextInt(400));
        }
    }

    private void sendAndFlush() throws IOException {
        send();
        shell.run("FLUSH");
        assertThat(readAtOneEpoch()).isEqualTo(sent.size());
    }

    private void await(String query, Predicate<List<List<String>>> condition) throws Exception {
        while (!condition.test(shell.run(query))) {
            Thread.sleep(200);
        }
    }

    /** While the tables are out of reach, new payments still reach the views and the alert topic. */
    private void awaitViewsAndAlertsAlone() throws Exception {
        send();
        await(
                "SELECT sum(tx_count) FROM merchant_hourly_stats",
                rows -> rows.equals(List.of(List.of("" + sent.size()))));
        while (!alerts().containsAll(alertsFor(Payment.signals(sent)))) {
            Thread.sleep(200);
        }
    }

    /** Checks the other tables against the raw one, at the latest epoch that all have, and gives the number of payments. */
    private int readAtOneEpoch() throws IOException {
        Map<String, List<Record>> tables = new HashMap<>();
        for (List<String> row : shell.run("""
                WITH e AS (SELECT * FROM system.epochs WHERE table_schema = '%s')
                SELECT table_name, snapshot_id FROM e
                WHERE epoch = (SELECT epoch FROM e GROUP BY epoch HAVING count(*) = 3 ORDER BY epoch DESC LIMIT 1)""".formatted(database))) {
            tables.put(
                    row.get(0),
                    LakeReader.rows(
                            lake.table(database, row.get(0)), row.get(1) == null ? null : Long.valueOf(row.get(1))));
        }
        assertThat(tables).hasSize(3);

        List<String> raw = lines(tables.get("raw_events"), Payment.RAW);
        Set<String> distinct = Set.copyOf(raw);
        List<Payment> payments = sent.stream()
                .filter(payment -> distinct.contains(payment.line()))
                .toList();
        assertThat(raw).hasSameSizeAs(payments);
        assertThat(lines(tables.get("merchant_hourly_stats"), Payment.HOURLY)).isEqualTo(Payment.hourly(payments));

        List<String> signals = lines(versions(tables.get("fraud_signals"), "Insert"), Payment.SIGNALS);
        lines(versions(tables.get("fraud_signals"), "Delete"), Payment.SIGNALS)
                .forEach(old -> assertThat(signals.remove(old)).as(old).isTrue());
        assertThat(signals).isEqualTo(Payment.signals(payments));
        return payments.size();
    }

    private static List<Record> versions(List<Record> history, String op) {
        return history.stream()
                .filter(row -> row.getField("_op").toString().endsWith(op))
                .toList();
    }

    private static List<String> lines(List<Record> rows, String columns) {
        return rows.stream()
                .map(row -> LakeReader.line(row, columns))
                .sorted()
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Each alert is a version that its signal had, none comes twice, and the last version of each has come. */
    private void checkAlerts(List<Record> history) throws IOException {
        assertThat(alerts())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .isSubsetOf(alertsFor(lines(versions(history, "Insert"), Payment.SIGNALS)))
                .containsAll(alertsFor(Payment.signals(sent)));
    }

    private static List<String> alertsFor(List<String> signals) {
        return signals.stream()
                .filter(signal -> signal.endsWith("true"))
                .map(signal -> signal.replaceAll(" \\d+( \\d+) true$", "$1"))
                .toList();
    }

    private List<String> alerts() throws IOException {
        List<String> lines = new ArrayList<>();
        for (ConsumerRecord<String, String> message :
                Topics.committed(Services.kafka().address(), alerts)) {
            JsonNode alert = new ObjectMapper().readTree(message.value());
            lines.add(String.join(
                    " ",
                    alert.get("customer_id").asText(),
                    LakeReader.text(
                            OffsetDateTime.parse(alert.get("window_start").asText())),
                    alert.get("tx_count_5min").asText(),
                    LakeReader.text(new BigDecimal(alert.get("volume_5min").asText())),
                    alert.get("distinct_regions").asText()));
        }
        return lines;
    }
}

package io.freshet.cli.demo;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.cli.kafka.LocalBroker;
import io.freshet.cli.process.HomeOption;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code freshet demo} command. */
@Command(
        name = "demo",
        sortOptions = false,
        description = {
            "Joins seven live Kafka topics into Iceberg, on an embedded broker.",
            "Replaces the tables demo_deliveries and demo_fleet in the home."
        })
public final class DemoCommand implements Callable<Integer> {
    private static final Duration FRAME = Duration.ofSeconds(1);

    private final Streams streams;
    private final Lifetime lifetime;

    @Mixin
    HomeOption home = new HomeOption();

    @Option(names = "--seconds", paramLabel = "N", description = "Ends after this long. Default: at Ctrl-C.")
    long seconds = Long.MAX_VALUE;

    @Option(names = "--rate", paramLabel = "N", description = "Events per second. Default: 5000.")
    int rate = 5_000;

    public DemoCommand(Streams streams, Lifetime lifetime) {
        this.streams = streams;
        this.lifetime = lifetime;
    }

    @Override
    public Integer call() throws IOException {
        if (seconds < 1 || rate < 1) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, (rate < 1 ? "--rate" : "--seconds") + " must be at least 1");
        }
        Settings settings = Settings.load(home.path());
        if (!settings.embedded()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "the demo runs on a local warehouse, but " + home.path()
                            + " names another catalog; choose another --home");
        }
        lifetime.stopOnRequest();
        streams.remark("Starting a Kafka broker...");
        String broker = startBroker();
        streams.remark("Creating the sources, views and Iceberg tables...");
        Freshet freshet = lifetime.open(() -> Freshet.open(settings));
        Session session = freshet.newSession();
        lifetime.open(() -> new Pipeline(session)).create(broker);

        Generator generator = lifetime.open(() -> new Generator(broker, rate));
        Dashboard dashboard = new Dashboard(freshet, streams);
        Stopwatch elapsed = Stopwatch.createStarted();
        while (elapsed.elapsed().toSeconds() < seconds && !streams.out().checkError() && !lifetime.awaitStop(FRAME)) {
            dashboard.draw(generator.trucks());
        }
        generator.finish();
        session.execute("FLUSH");
        streams.print("");
        check(session, Pipeline.JOINED_TABLE, generator.trucks(), Recomputation::joined);
        check(session, Pipeline.OVERVIEW_TABLE, generator.trucks(), Recomputation::overview);
        streams.print("\nBoth Iceberg tables stay in " + home.path().resolve("warehouse") + ". Query them next:");
        suggest("SELECT * FROM " + Pipeline.JOINED_TABLE + " LIMIT 5");
        suggest("SELECT model, count(*), sum(running_cost) FROM " + Pipeline.OVERVIEW_TABLE + " GROUP BY model");
        streams.print("For another engine, this gives their metadata files:");
        suggest("SELECT name, metadata_location FROM system.relations");
        return 0;
    }

    private String startBroker() throws IOException {
        Path messages = Files.createTempDirectory("freshet-demo-");
        lifetime.<Closeable>open(
                () -> () -> MoreFiles.deleteRecursively(messages, RecursiveDeleteOption.ALLOW_INSECURE));
        String broker = lifetime.open(() -> LocalBroker.start(messages, 0)).address();
        Generator.createTopics(broker);
        return broker;
    }

    private void check(Session session, String table, int trucks, Function<Truck, List<String>> expectedRows) {
        long rows = Recomputation.check(session, table, trucks, expectedRows);
        streams.print(String.format(Locale.ROOT, "%s: all %,d rows match an independent recomputation.", table, rows));
    }

    private void suggest(String query) {
        streams.print("  ./freshet sql" + home.asArguments() + " -e '" + query + "'");
    }
}

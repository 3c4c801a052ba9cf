package io.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.cli.demo.DemoCommand;
import io.freshet.cli.kafka.KafkaCommand;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import io.freshet.cli.serve.ServeCommand;
import io.freshet.cli.shell.SqlCommand;
import io.freshet.engine.FreshetException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code freshet} command. It exits with 1 if the work failed, and with 2 if the command line is wrong. */
@Command(
        name = "freshet",
        description = "Keeps SQL materialized views fresh, over Kafka and Iceberg.",
        footer = {
            "  trino  Runs a local Trino with the plugin.",
            "  trino-cli  Runs Trino's client on it.",
            "  spark-sql  Runs the spark-sql of SPARK_HOME with the extension.",
            "  spark-submit, pyspark, notebook  The same for an application, PySpark and Jupyter.",
            "  bench   Runs the benchmarks."
        })
public final class Main {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this text.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        Streams streams =
                new Streams(System.in, writer(FileDescriptor.out), writer(FileDescriptor.err), Streams.onTerminal());
        // Whatever a library prints must stay out of the results.
        System.setOut(System.err);
        Lifetime lifetime = new Lifetime();
        lifetime.handleSignals();
        System.exit(run(streams, lifetime, arguments));
    }

    /** Runs a command, closes what it opened, and returns the exit status. */
    public static int run(Streams streams, Lifetime lifetime, String... arguments) {
        CommandLine commands = new CommandLine(new Main())
                .addSubcommand(new DemoCommand(streams, lifetime))
                .addSubcommand(new SqlCommand(streams, lifetime))
                .addSubcommand(new ServeCommand(streams, lifetime))
                .addSubcommand(new KafkaCommand(streams, lifetime))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(streams.out())
                .setErr(streams.err())
                .setExecutionExceptionHandler((failure, command, parsed) -> fail(streams, failure));
        int status;
        try (lifetime) {
            status = commands.execute(arguments);
        } catch (IOException | RuntimeException e) {
            status = fail(streams, e);
        }
        streams.out().flush();
        return lifetime.signalStatus().orElse(status);
    }

    private static int fail(Streams streams, Exception failure) {
        LOG.debug("The command failed", failure);
        streams.error(FreshetException.describe(failure));
        return 1;
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }
}

package io.freshet.cli.kafka;

import io.freshet.cli.process.HomeOption;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code freshet kafka} command. */
@Command(
        name = "kafka",
        sortOptions = false,
        description = "Runs a local Kafka broker that creates topics on first use.")
public final class KafkaCommand implements Runnable {
    private static final int LAST_PORT = 65_535;

    private final Streams streams;
    private final Lifetime lifetime;

    @Mixin
    HomeOption home = new HomeOption();

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port on 127.0.0.1; 0 picks a free one. Default: 9092.")
    int port = 9092;

    public KafkaCommand(Streams streams, Lifetime lifetime) {
        this.streams = streams;
        this.lifetime = lifetime;
    }

    @Override
    public void run() {
        if (port < 0 || port > LAST_PORT) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, "--port must be from 0 to " + LAST_PORT + ", not " + port);
        }
        Path directory = home.path().resolve("kafka");
        LocalBroker broker = lifetime.open(() -> LocalBroker.start(directory, port));
        lifetime.stopOnRequest();
        streams.print("Kafka is listening on " + broker.address());
        streams.remark("Its messages are kept in " + directory + ". Ctrl-C stops it.");
        lifetime.awaitStop();
    }
}

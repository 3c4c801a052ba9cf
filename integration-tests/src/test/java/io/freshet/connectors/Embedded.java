package io.freshet.connectors;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;

/** Freshet in the test's JVM, driven by SQL. */
final class Embedded implements AutoCloseable {
    private final Path home;
    private Freshet freshet;
    private Session session;

    Embedded(Path home) {
        this.home = home;
        open();
    }

    /** The options that name a topic of the shared broker. */
    static String kafka(String topic) {
        return "connector = 'kafka', topic = '%s', properties.bootstrap.server = '%s', properties.sync.call.timeout = '30s'"
                .formatted(topic, Services.kafka().address());
    }

    /** Runs a statement, and gives each row as its values with bars between them. */
    List<String> run(String sql, Object... arguments) {
        return session.execute(sql.formatted(arguments)).text(ZoneOffset.UTC).stream()
                .map(row -> String.join("|", row))
                .toList();
    }

    /** The rows of a query over all that the sources hold now. */
    List<String> fresh(String query) {
        run("FLUSH");
        return run(query);
    }

    /** Stops, does something meanwhile, and starts again. */
    void restart(Runnable meanwhile) {
        close();
        meanwhile.run();
        open();
    }

    @Override
    public void close() {
        freshet.close();
    }

    private void open() {
        freshet = Freshet.open(Settings.load(home));
        session = freshet.newSession();
    }
}

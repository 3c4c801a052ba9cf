package io.freshet.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.freshet.runtime.Session;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;

/** The demo's sources, views and tables, all named {@code demo_*}. Closing it drops all but the tables. */
final class Pipeline implements AutoCloseable {
    static final String JOINED_TABLE = "demo_deliveries";
    static final String OVERVIEW_TABLE = "demo_fleet";

    private final Session session;

    Pipeline(Session session) {
        this.session = session;
    }

    /** Replaces whatever an earlier run left. */
    void create(String broker) throws IOException {
        dropSources();
        session.execute("DROP TABLE IF EXISTS " + JOINED_TABLE);
        session.execute("DROP TABLE IF EXISTS " + OVERVIEW_TABLE);
        String script = Resources.toString(Resources.getResource(Pipeline.class, "pipeline.sql"), UTF_8);
        for (ScriptStatement statement : new ScriptSplitter().feed(script.replace("${broker}", broker))) {
            session.execute(statement, progress -> {});
        }
    }

    @Override
    public void close() {
        dropSources();
    }

    private void dropSources() {
        Traffic.TOPICS.forEach(topic -> session.execute("DROP SOURCE IF EXISTS demo_" + topic + " CASCADE"));
    }
}

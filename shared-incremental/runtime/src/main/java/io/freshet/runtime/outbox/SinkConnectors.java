package io.freshet.runtime.outbox;

import io.freshet.engine.Options;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkConnector;
import io.freshet.engine.sink.SinkSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The sink connectors on the class path. */
public final class SinkConnectors {
    private static final Map<String, SinkConnector> BY_NAME = new TreeMap<>();

    static {
        SinkConnector blackhole = new Blackhole();
        BY_NAME.put(blackhole.name(), blackhole);
        ServiceLoader.load(SinkConnector.class, SinkConnectors.class.getClassLoader())
                .forEach(connector -> BY_NAME.put(connector.name(), connector));
    }

    private SinkConnectors() {}

    public static List<String> names() {
        return List.copyOf(BY_NAME.keySet());
    }

    /** Checks the spec and makes its sink, which has contacted nothing yet. */
    public static Sink open(SinkSpec spec) {
        Options options = new Options("sink \"" + spec.name() + "\"", spec.options());
        SinkConnector connector = BY_NAME.get(options.require("connector").toLowerCase(Locale.ROOT));
        if (connector == null) {
            throw options.invalid("connector", "one of " + String.join(", ", names()));
        }
        return connector.open(spec);
    }
}

package io.freshet.runtime.deployment;

import com.google.common.collect.Sets;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;

/** The source connectors on the class path. */
public final class Connectors {
    private static final Map<String, SourceConnector> BY_NAME = new TreeMap<>();

    static {
        ServiceLoader.load(SourceConnector.class, Connectors.class.getClassLoader())
                .forEach(connector -> BY_NAME.put(connector.name(), connector));
    }

    private Connectors() {}

    /** Checks the spec and makes its source, which has contacted nothing yet. */
    public static Source open(SourceSpec spec) {
        return connectorOf(spec).open(spec);
    }

    /** See {@link SourceConnector#complete}. */
    public static SourceSpec complete(SourceSpec spec, boolean infer) {
        return connectorOf(spec).complete(spec, infer);
    }

    private static SourceConnector connectorOf(SourceSpec spec) {
        Options options = new Options("source \"" + spec.name() + "\"", spec.options());
        if (options.get("connector").isEmpty()) {
            List<String> misspelt = spec.options().keySet().stream()
                    .filter(name -> !Spelling.hint(name, List.of("connector")).isEmpty())
                    .toList();
            options.allowOnly(
                    Sets.union(Sets.difference(spec.options().keySet(), Set.copyOf(misspelt)), Set.of("connector")));
        }
        SourceConnector connector = BY_NAME.get(options.require("connector").toLowerCase(Locale.ROOT));
        if (connector == null) {
            throw options.invalid("connector", "one of " + String.join(", ", BY_NAME.keySet()));
        }
        return connector;
    }
}

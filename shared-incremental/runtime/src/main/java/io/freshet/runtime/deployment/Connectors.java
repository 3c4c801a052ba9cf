package io.freshet.runtime.deployment;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.runtime.outbox.SinkConnectors;
import io.freshet.runtime.secret.Sealed;
import io.freshet.runtime.secret.Vault;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;

/** Opens sources and sinks with the connectors on the class path. Only here do they get their passwords. */
public final class Connectors {
    private static final Map<String, SourceConnector> BY_NAME = new TreeMap<>();

    static {
        ServiceLoader.load(SourceConnector.class, Connectors.class.getClassLoader())
                .forEach(connector -> BY_NAME.put(connector.name(), connector));
    }

    private final Vault vault;

    Connectors(Vault vault) {
        this.vault = vault;
    }

    /** Checks the spec and makes its source, which has contacted nothing yet. */
    public Source open(SourceSpec spec) {
        return connectorOf(spec).open(unsealed(spec));
    }

    /** The same for a sink. */
    public Sink open(SinkSpec spec) {
        return SinkConnectors.open(new SinkSpec(
                spec.name(),
                spec.id(),
                spec.schema(),
                spec.key(),
                spec.appendOnly(),
                vault.unseal("sink \"" + spec.name() + "\"", spec.options()),
                spec.format(),
                spec.encoding()));
    }

    /** See {@link SourceConnector#complete}. */
    public SourceSpec complete(SourceSpec spec, boolean infer) {
        SourceSpec completed = connectorOf(spec).complete(unsealed(spec), infer);
        Map<String, String> options = new HashMap<>(completed.options());
        options.putAll(Maps.filterValues(spec.options(), Sealed::is));
        return completed.withOptions(options);
    }

    private SourceSpec unsealed(SourceSpec spec) {
        return spec.withOptions(vault.unseal("source \"" + spec.name() + "\"", spec.options()));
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

package io.freshet.runtime.outbox;

import com.google.common.collect.Sets;
import io.freshet.engine.Options;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkConnector;
import io.freshet.engine.sink.SinkSpec;
import java.util.Iterator;
import java.util.Set;

/** The connector whose sinks drop every change. Their jobs write no outbox, so that nothing is ever delivered to them. */
public final class Blackhole implements SinkConnector {
    private static final String NAME = "blackhole";

    Blackhole() {}

    public static boolean isNamedBy(SinkSpec spec) {
        return NAME.equalsIgnoreCase(spec.options().get("connector"));
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Sink open(SinkSpec spec) {
        new Options("sink \"" + spec.name() + "\"", spec.options())
                .allowOnly(Sets.union(SinkSpec.COMMON_OPTIONS, Set.of("type", "force_append_only")));
        return new Sink() {
            @Override
            public boolean keyed() {
                return false;
            }

            @Override
            public void check() {}

            @Override
            public long resume() {
                return NO_EPOCH;
            }

            @Override
            public void deliver(long epoch, Iterator<ChangeBatch> changes) {}

            @Override
            public void close() {}
        };
    }
}

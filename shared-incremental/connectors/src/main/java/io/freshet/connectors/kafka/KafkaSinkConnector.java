package io.freshet.connectors.kafka;

import com.google.common.collect.Sets;
import io.freshet.connectors.encode.ChangeEncoder;
import io.freshet.engine.Options;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkConnector;
import io.freshet.engine.sink.SinkSpec;

/** {@code connector = 'kafka'} in CREATE SINK. */
public final class KafkaSinkConnector implements SinkConnector {
    @Override
    public String name() {
        return "kafka";
    }

    @Override
    public Sink open(SinkSpec spec) {
        String subject = "sink \"" + spec.name() + "\"";
        Options options = new Options(subject, spec.options());
        KafkaSettings settings = KafkaSettings.of(
                subject, Role.WRITER, options, Sets.union(SinkSpec.COMMON_OPTIONS, ChangeEncoder.OPTION_NAMES));
        return new KafkaSink(settings, "freshet-sink-" + spec.id(), ChangeEncoder.of(subject, spec));
    }
}

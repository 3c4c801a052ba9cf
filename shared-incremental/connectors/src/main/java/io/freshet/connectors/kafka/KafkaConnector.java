package io.freshet.connectors.kafka;

import io.freshet.connectors.json.JsonFormat;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;

/** {@code connector = 'kafka'}: every partition of one topic. */
public final class KafkaConnector implements SourceConnector {
    @Override
    public String name() {
        return "kafka";
    }

    @Override
    public Source open(SourceSpec spec) {
        KafkaSettings settings = KafkaSettings.of(spec);
        return new KafkaSource(settings, JsonFormat.of(spec));
    }
}

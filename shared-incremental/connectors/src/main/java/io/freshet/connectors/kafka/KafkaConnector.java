package io.freshet.connectors.kafka;

import com.google.common.collect.Sets;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.engine.Options;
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
        String subject = JsonFormat.subject(spec);
        Options options = new Options(subject, spec.options());
        KafkaSettings settings = KafkaSettings.of(
                subject, Role.READER, options, Sets.union(StartPoint.OPTION_NAMES, JsonFormat.OPTION_NAMES));
        return new KafkaSource(settings, StartPoint.of(options), JsonFormat.of(spec));
    }
}

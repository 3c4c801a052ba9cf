package io.freshet.connectors.kafka;

import com.google.common.collect.ImmutableSet;
import io.freshet.connectors.avro.AvroEncoding;
import io.freshet.connectors.json.ChangeFormat;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.MessagePart;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code connector = 'kafka'}: every partition of one topic. */
public final class KafkaConnector implements SourceConnector {
    @Override
    public String name() {
        return "kafka";
    }

    @Override
    public SourceSpec complete(SourceSpec spec, boolean infer) {
        Reading reading = Reading.of(spec);
        if (reading.avro == null && infer && spec.schema().size() > 0) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    reading.settings.subject() + " reads JSON, which has no schema for * to take columns from");
        }
        SourceSpec typed = reading.avro == null ? spec : reading.avro.complete(spec, infer);
        List<Field> columns = new ArrayList<>(typed.schema().fields());
        for (IncludedColumn included : reading.included) {
            String name = included.field().name();
            if (new Schema(columns).indexOf(name) >= 0) {
                throw new FreshetException(
                        ErrorCode.ALREADY_EXISTS,
                        reading.settings.subject() + " already has a column \"" + name
                                + "\"; give INCLUDE another name with AS");
            }
            columns.add(included.field());
        }
        return typed.withSchema(new Schema(columns));
    }

    @Override
    public Source open(SourceSpec spec) {
        Reading reading = Reading.of(spec);
        Map<String, MessagePart> parts = new HashMap<>();
        reading.included.forEach(column -> parts.put(column.field().name(), column));
        return new KafkaSource(reading.settings, reading.start, reading.lag, JsonFormat.of(spec, reading.avro, parts));
    }

    /** What the options say. */
    private record Reading(
            KafkaSettings settings,
            StartPoint start,
            LagReport lag,
            @Nullable AvroEncoding avro,
            List<IncludedColumn> included) {
        static Reading of(SourceSpec spec) {
            String subject = JsonFormat.subject(spec);
            Options options = new Options(subject, spec.options());
            String encoding = Objects.requireNonNullElse(spec.encoding(), "JSON");
            if (!encoding.equals("JSON") && !encoding.equals("AVRO")) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "ENCODE " + encoding + " is not supported for " + subject + "; use JSON or AVRO");
            }
            boolean avro = encoding.equals("AVRO");
            KafkaSettings settings = KafkaSettings.of(
                    subject,
                    Role.READER,
                    options,
                    ImmutableSet.<String>builder()
                            .add(SourceSpec.KEY_ENCODE)
                            .addAll(StartPoint.OPTION_NAMES)
                            .addAll(LagReport.OPTION_NAMES)
                            .addAll(JsonFormat.OPTION_NAMES)
                            .addAll(avro ? AvroEncoding.OPTION_NAMES : Set.of())
                            .build());
            boolean textKeys = JsonFormat.declaresTextKeys(options);
            return new Reading(
                    settings,
                    StartPoint.of(options),
                    new LagReport(spec, options),
                    avro
                            ? new AvroEncoding(
                                    subject, options, settings.topic(), ChangeFormat.of(subject, spec.format()))
                            : null,
                    spec.includes().stream()
                            .map(part -> IncludedColumn.of(subject, part, textKeys))
                            .toList());
        }
    }
}

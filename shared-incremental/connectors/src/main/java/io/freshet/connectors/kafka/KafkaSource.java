package io.freshet.connectors.kafka;

import io.freshet.connectors.json.JsonFormat;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.jspecify.annotations.Nullable;

/** Plans ranges of a topic. A range takes from each partition in proportion to its backlog, so they catch up together. */
final class KafkaSource implements Source {
    private final KafkaSettings settings;
    private final StartPoint startPoint;
    private final LagReport lag;
    private final JsonFormat format;
    private final TopicOffsets offsets;
    private volatile @Nullable TopicPosition lastEnd;

    KafkaSource(KafkaSettings settings, StartPoint startPoint, LagReport lag, JsonFormat format) {
        this.lag = lag;
        this.settings = settings;
        this.startPoint = startPoint;
        this.format = format;
        this.offsets = new TopicOffsets(settings);
    }

    @Override
    public String start() {
        offsets.ensureTopic();
        Long millis = startPoint.millis();
        if (millis == null) {
            return startPoint.atEnd() ? end() : oldest();
        }
        // The end comes first, so that a message which arrives between the two questions is not passed over.
        TopicPosition end = findEnd();
        TopicPosition found = offsets.find(OffsetSpec.forTimestamp(millis));
        List<Long> starts = IntStream.range(0, end.partitions())
                .mapToObj(partition -> found.offset(partition) < 0 ? end.offset(partition) : found.offset(partition))
                .toList();
        return new TopicPosition(end.topicId(), starts).text();
    }

    @Override
    public String oldest() {
        return offsets.find(OffsetSpec.earliest()).text();
    }

    /** A topic that was made anew is read from its beginning, and a partition that has shrunk from its end. */
    @Override
    public String available(String start, @Nullable String reached) {
        TopicPosition wanted = TopicPosition.parse(start);
        TopicPosition oldest = offsets.find(OffsetSpec.earliest());
        if (!wanted.topicId().equals(oldest.topicId())) {
            return oldest.text();
        }
        TopicPosition end = findEnd();
        List<Long> starts = IntStream.range(0, oldest.partitions())
                .mapToObj(partition ->
                        Math.max(oldest.offset(partition), Math.min(wanted.offset(partition), end.offset(partition))))
                .toList();
        return new TopicPosition(oldest.topicId(), starts).text();
    }

    @Override
    public String end() {
        String end = findEnd().text();
        lag.send(offsets);
        return end;
    }

    @Override
    public void acknowledge(String position) {
        lag.acknowledge(position);
    }

    @Override
    public boolean isKeyed() {
        return format.isKeyed();
    }

    @Override
    public Range next(String from, String to, long rowBudget) {
        TopicPosition first = TopicPosition.parse(from);
        TopicPosition last = TopicPosition.parse(to);
        if (seemsLost(first, last)) {
            checkHistory(first, findEnd());
        }
        long total = first.distanceTo(last);
        if (total == 0 || !first.topicId().equals(last.topicId())) {
            return new Range(List.of(), from);
        }
        double share = (double) Math.max(1, rowBudget) / total;
        List<Split> splits = new ArrayList<>();
        List<Long> ends = new ArrayList<>();
        for (int partition = 0; partition < Math.max(first.partitions(), last.partitions()); partition++) {
            long start = first.offset(partition);
            long behind = first.distanceTo(last, partition);
            long count = Math.min(behind, (long) Math.ceil(behind * share));
            if (count > 0) {
                splits.add(new KafkaSplit(partition, start, start + count, last.partitions() == 1));
            }
            ends.add(start + count);
        }
        return new Range(splits, new TopicPosition(first.topicId(), ends).text());
    }

    /** A position that the topic no longer has counts as behind, so that {@link #next} gets to say what was lost. */
    @Override
    public long backlog(String from, String to) {
        TopicPosition first = TopicPosition.parse(from);
        TopicPosition last = TopicPosition.parse(to);
        return Math.max(first.distanceTo(last), seemsLost(first, last) ? 1 : 0);
    }

    @Override
    public boolean hasOrderedLanes() {
        return true;
    }

    @Override
    public SplitReader.Factory readers(List<Integer> columns) {
        return new Readers(settings, format, List.copyOf(columns));
    }

    @Override
    public void close() {
        offsets.close();
    }

    private TopicPosition findEnd() {
        TopicPosition end = offsets.find(OffsetSpec.latest());
        lastEnd = end;
        return end;
    }

    private boolean seemsLost(TopicPosition position, TopicPosition target) {
        TopicPosition end = lastEnd;
        return !position.topicId().equals(target.topicId())
                || (end != null && (!position.topicId().equals(end.topicId()) || end.distanceTo(position) > 0));
    }

    private void checkHistory(TopicPosition position, TopicPosition end) {
        if (!position.topicId().equals(end.topicId())) {
            throw settings.historyLost(" was deleted and created again; whatever the old one held from offsets "
                    + position.offsets() + " on is gone");
        }
        for (int partition = 0; partition < position.partitions(); partition++) {
            if (end.distanceTo(position, partition) > 0) {
                throw settings.truncated(partition, end.offset(partition), position.offset(partition));
            }
        }
    }

    private record Readers(KafkaSettings settings, JsonFormat format, List<Integer> columns)
            implements SplitReader.Factory {
        @Override
        public SplitReader create() {
            return new KafkaReader(settings, format.decoder(columns));
        }
    }
}

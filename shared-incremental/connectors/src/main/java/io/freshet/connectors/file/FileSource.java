package io.freshet.connectors.file;

import com.google.common.collect.Maps;
import io.freshet.connectors.file.FilePosition.Mark;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.MessageDecoder;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans ranges of lines, file by file in the order of their names. Finding the end opens only the files that changed. */
final class FileSource implements Source {
    private final String subject;
    private final String path;
    private final FileSet files;
    private final JsonFormat format;
    private volatile Map<String, Survey> surveys = Map.of();

    FileSource(String subject, String path, FileSet files, JsonFormat format) {
        this.path = path;
        this.subject = subject;
        this.files = files;
        this.format = format;
    }

    @Override
    public String start() {
        end();
        return new FilePosition(Map.of()).text();
    }

    /** A file that is gone counts as read, and one that was rewritten is read from its beginning. */
    @Override
    public String available(String start, @Nullable String reached) {
        Map<String, Mark> marks = new HashMap<>();
        FilePosition.parse(start).files().forEach((name, mark) -> {
            if (isGone(name)) {
                marks.put(name, new Mark(mark.offset(), mark.checksum(), mark.offset()));
            } else if (isIntact(name, mark)) {
                marks.put(name, mark);
            }
        });
        if (reached != null) {
            marks.putAll(Maps.filterKeys(FilePosition.parse(reached).files(), this::isGone));
        }
        return new FilePosition(marks).text();
    }

    private boolean isGone(String name) {
        return Files.notExists(files.resolve(name));
    }

    @Override
    public boolean isKeyed() {
        return format.isKeyed();
    }

    @Override
    public Map<String, String> pinnedOptions() {
        return Map.of("path", path);
    }

    @Override
    public synchronized String end() {
        Map<String, Survey> current = new HashMap<>();
        try {
            files.list()
                    .forEach((name, attributes) ->
                            survey(name, attributes).ifPresent(found -> current.put(name, found)));
        } catch (NoSuchFileException e) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND, "path " + files.root() + " of " + subject + " does not exist", e);
        } catch (IOException e) {
            throw LineFile.failure(subject, files.root(), e);
        }
        surveys = current;
        Map<String, Mark> ends = Maps.transformValues(current, Survey::end);
        return new FilePosition(Maps.filterValues(ends, mark -> mark.offset() > 0)).text();
    }

    @Override
    public Range next(String from, String to, long rowBudget) {
        FilePosition first = FilePosition.parse(from);
        FilePosition last = FilePosition.parse(to);
        suspects(first, last).forEach(name -> checkHistory(name, first.mark(name)));
        Map<String, Mark> reached = new HashMap<>(first.files());
        List<Split> splits = new ArrayList<>();
        long budget = Math.max(1, rowBudget);
        for (Map.Entry<String, Mark> entry : last.files().entrySet()) {
            String name = entry.getKey();
            Mark start = first.mark(name);
            Mark target = entry.getValue();
            if (start.offset() < target.offset() && budget > 0) {
                FileSplit split = cut(name, start, target, budget);
                splits.add(split);
                reached.put(name, split.to());
                budget -= split.lines();
            } else if (start.known() < target.known()) {
                reached.put(name, new Mark(start.offset(), start.checksum(), target.known()));
            }
        }
        return new Range(splits, new FilePosition(reached).text());
    }

    /** A file that lost lines counts as behind, so that {@link #next} gets to say what was lost. */
    @Override
    public long backlog(String from, String to) {
        if (from.equals(to)) {
            return 0;
        }
        FilePosition first = FilePosition.parse(from);
        FilePosition last = FilePosition.parse(to);
        long lines = 0;
        for (String name : last.files().keySet()) {
            lines += lines(name, last.mark(name).offset() - first.mark(name).offset());
        }
        return lines
                + suspects(first, last)
                        .filter(name -> !isIntact(name, first.mark(name)))
                        .count();
    }

    @Override
    public SplitReader.Factory readers(List<Integer> columns) {
        return new Readers(subject, format, List.copyOf(columns));
    }

    @Override
    public void close() {
        surveys = Map.of();
    }

    private Optional<Survey> survey(String name, BasicFileAttributes attributes) {
        Stamp stamp = new Stamp(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
        Survey last = surveys.get(name);
        if (last != null && last.stamp().equals(stamp)) {
            return Optional.of(last);
        }
        try (LineFile file = new LineFile(files.resolve(name))) {
            long length = file.finishedLength();
            return Optional.of(new Survey(stamp, file.mark(length, length), file.lineBytes(length)));
        } catch (NoSuchFileException removedSinceListing) {
            return Optional.empty();
        } catch (IOException e) {
            throw LineFile.failure(subject, files.resolve(name), e);
        }
    }

    /** The files that have not grown between two positions, yet differ. One that was read to its end may be deleted. */
    private Stream<String> suspects(FilePosition first, FilePosition last) {
        return first.files().keySet().stream().filter(name -> {
            Mark mark = first.mark(name);
            Mark target = last.mark(name);
            return !mark.equals(target)
                    && target.offset() <= mark.offset()
                    && (mark.offset() < mark.known() || surveys.containsKey(name));
        });
    }

    private boolean isIntact(String name, Mark mark) {
        try {
            checkHistory(name, mark);
            return true;
        } catch (FreshetException e) {
            return e.code() != ErrorCode.HISTORY_LOST;
        }
    }

    private void checkHistory(String name, Mark mark) {
        try {
            LineFile.holding(subject, files.resolve(name), mark).close();
        } catch (IOException e) {
            throw LineFile.failure(subject, files.resolve(name), e);
        }
    }

    private FileSplit cut(String name, Mark start, Mark target, long budget) {
        Path path = files.resolve(name);
        try (LineFile file = LineFile.holding(subject, path, start)) {
            long end = lines(name, target.offset() - start.offset()) <= budget
                    ? target.offset()
                    : file.endOfLine(start.offset() + budget * lineBytes(name) - 1, target.offset());
            Mark mark = end == target.offset() ? target : file.mark(end, target.known());
            return new FileSplit(path.toString(), start.offset(), mark, lines(name, end - start.offset()));
        } catch (IOException e) {
            throw LineFile.failure(subject, path, e);
        }
    }

    private long lines(String name, long bytes) {
        return bytes <= 0 ? 0 : Math.max(1, bytes / lineBytes(name));
    }

    private int lineBytes(String name) {
        Survey survey = surveys.get(name);
        return survey == null ? Survey.ASSUMED_LINE_BYTES : survey.lineBytes();
    }

    private record Stamp(
            long size, FileTime modified, @Nullable Object identity) {}

    /** What was found in a file when it last changed. */
    private record Survey(Stamp stamp, Mark end, int lineBytes) {
        static final int ASSUMED_LINE_BYTES = 128;
    }

    private record Readers(String subject, JsonFormat format, List<Integer> columns) implements SplitReader.Factory {
        @Override
        public SplitReader create() {
            MessageDecoder decoder = format.decoder(columns);
            return (splits, errors) ->
                    DeltaStream.concat(splits, split -> decoder.decode(new Lines(subject, (FileSplit) split), errors));
        }
    }
}

package io.freshet.cli.output;

import com.google.common.collect.Iterables;
import io.freshet.cli.process.Streams;
import io.freshet.engine.data.Delta;
import io.freshet.runtime.Result;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in which the shell prints results. */
public enum Format {
    TABLE,
    CSV,
    JSON;

    /** Prints all that a statement gave, and flushes. */
    public void print(Result result, ZoneId zone, Streams streams) {
        Iterable<List<@Nullable String>> rows = text(result, zone);
        if (this == JSON) {
            JsonLines.result(result.schema(), rows, result.notices(), streams.out());
        } else {
            result.notices().forEach(notice -> streams.remark("notice: " + notice));
            boolean query = result.schema().size() > 0;
            if (this == TABLE && query) {
                TextTable.lines(result.schema(), rows).forEach(streams.out()::println);
                long count = result.rows().stream().mapToLong(Delta::size).sum();
                streams.out().println("(" + count + (count == 1 ? " row)" : " rows)"));
            } else if (this == TABLE) {
                streams.out().println(result.tag());
            } else if (query) {
                Csv.print(result.schema(), rows, streams.out());
            }
        }
        streams.out().flush();
    }

    /** Prints why a statement failed: in its line of the output for JSON, else on standard error. */
    public void printError(String message, Streams streams) {
        if (this == JSON) {
            JsonLines.error(message, streams.out());
            streams.out().flush();
        } else {
            streams.error(message);
        }
    }

    /** Text takes many times the room of columns, so it is made a batch at a time. */
    private static Iterable<List<@Nullable String>> text(Result result, ZoneId zone) {
        return Iterables.concat(Iterables.transform(
                result.rows(),
                batch -> new Result(result.tag(), result.schema(), List.of(batch), List.of()).text(zone)));
    }
}

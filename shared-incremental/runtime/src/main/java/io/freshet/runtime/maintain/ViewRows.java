package io.freshet.runtime.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.definition.ViewDefinition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A view's rows at one epoch.
 *
 * @param memory the rows that are in no file yet
 * @param staleness why the view is not up to date, if it is not
 * @param lagMillis how long the oldest change that it lacks has been known of; the largest value if nothing maintains it
 */
public record ViewRows(
        TableImage image, List<Delta> memory, @Nullable String staleness, long lagMillis) {
    /** The rows of a view among those that were read, which must be there and within its {@code max_staleness}. */
    public static ViewRows of(ViewDefinition view, Map<String, ViewRows> read) {
        ViewRows rows = read.get(view.id());
        if (rows == null) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    view.title() + " is still backfilling; FLUSH waits for it, and system.relations shows how it does");
        }
        Long limit = view.maxStalenessMillis();
        if (limit != null && rows.lagMillis() > limit) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "%s lags by more than its max_staleness of %s: %s"
                            .formatted(
                                    view.title(),
                                    view.options().get("max_staleness"),
                                    Objects.requireNonNullElse(
                                            rows.staleness(), "it is " + rows.lagMillis() + " ms behind its inputs")));
        }
        return rows;
    }
}

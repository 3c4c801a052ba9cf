package io.freshet.iceberg.maintain;

import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table's stages get in one step.
 *
 * @param splits for {@link MaintainedTable#locatedRows}
 * @param command for {@link MaintainedTable#writer}
 */
public record StepWork(List<Split> splits, @Nullable Serializable command) {}

package io.freshet.spark.catalog;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.freshet.engine.source.Split;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.read.TableImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Or;
import org.jspecify.annotations.Nullable;

/** Leaves out the committed files whose partition or statistics show that no row passes a query's filters. */
record FilePruning(Table table, Schema columns, TableImage image) {
    private static final ImmutableSet<Kind> ORDERED_ALIKE = ImmutableSet.of(
            Kind.TINYINT,
            Kind.SMALLINT,
            Kind.INTEGER,
            Kind.BIGINT,
            Kind.VARCHAR,
            Kind.DATE,
            Kind.TIMESTAMP,
            Kind.TIMESTAMPTZ);
    private static final ImmutableMap<Class<?>, Operation> COMPARISONS = ImmutableMap.of(
            EqualTo.class, Operation.EQ,
            LessThan.class, Operation.LT,
            LessThanOrEqual.class, Operation.LT_EQ,
            GreaterThan.class, Operation.GT,
            GreaterThanOrEqual.class, Operation.GT_EQ);

    /** The splits of the files that are left, or nothing if all are. */
    Optional<List<Split>> splits(List<Filter> filters) {
        Expression condition = filters.stream().map(this::translate).reduce(Expressions.alwaysTrue(), Expressions::and);
        Long snapshot = image.snapshotId();
        if (condition.op() == Operation.TRUE || snapshot == null || table.snapshot(snapshot) == null) {
            return Optional.empty();
        }
        Set<String> kept = new HashSet<>(Lists.transform(image.staged(), StagedFile::location));
        try (CloseableIterable<FileScanTask> files =
                table.newScan().useSnapshot(snapshot).filter(condition).planFiles()) {
            files.forEach(file -> kept.add(file.file().location()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return kept.size() == ImageFiles.of(table, image).all().size()
                ? Optional.empty()
                : Optional.of(LocatedRows.splits(table, image, kept::contains));
    }

    /** A condition that holds wherever the filter does. */
    private Expression translate(Filter filter) {
        if (filter instanceof And and) {
            return Expressions.and(translate(and.left()), translate(and.right()));
        }
        if (filter instanceof Or or) {
            return Expressions.or(translate(or.left()), translate(or.right()));
        }
        if (filter instanceof In in) {
            return in.values().length > 100
                    ? Expressions.alwaysTrue()
                    : Arrays.stream(in.values())
                            .map(value -> compare(Operation.EQ, in.attribute(), value))
                            .reduce(Expressions.alwaysFalse(), Expressions::or);
        }
        Operation operation = COMPARISONS.get(filter.getClass());
        return operation == null
                ? Expressions.alwaysTrue()
                : compare(operation, filter.references()[0], ((scala.Product) filter).productElement(1));
    }

    private Expression compare(Operation operation, String name, @Nullable Object value) {
        int column = name.contains(".") ? -1 : columns.indexOf(name);
        if (column < 0
                || value == null
                || !ORDERED_ALIKE.contains(columns.field(column).type().kind())) {
            return Expressions.alwaysTrue();
        }
        // Days and microseconds, as both Spark and Iceberg count them.
        Object stored = CatalystTypeConverters.convertToCatalyst(value);
        if (stored instanceof Number number) {
            return stored instanceof Long
                    ? Expressions.predicate(operation, name, number.longValue())
                    : Expressions.predicate(operation, name, number.intValue());
        }
        return Expressions.predicate(operation, name, stored.toString());
    }
}

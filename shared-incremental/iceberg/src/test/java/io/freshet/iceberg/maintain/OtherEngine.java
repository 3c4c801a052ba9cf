package io.freshet.iceberg.maintain;

import com.google.common.collect.Lists;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.GenericRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ContentFileUtil;

/** What other writers do to a table, through Iceberg's own API. */
record OtherEngine(Table table, Schema schema) {
    List<Object> rows() {
        table.refresh();
        return GenericRows.read(table, schema);
    }

    List<FileScanTask> files() {
        table.refresh();
        return Lists.newArrayList(table.newScan().planFiles());
    }

    void insert(List<? extends List<?>> rows) {
        GenericRows.append(table, schema, rows);
    }

    /** Replaces all rows, copy-on-write. */
    void overwrite(List<? extends List<?>> rows) {
        List<FileScanTask> files = files();
        OverwriteFiles overwrite = table.newOverwrite();
        files.forEach(task -> overwrite.deleteFile(task.file()));
        overwrite
                .addFile(GenericRows.stage(table, schema, rows).toDataFile(table))
                .commit();
    }

    void compact() {
        compact(new Random(0), 1);
    }

    /** Rewrites some share of the files into one or two, with their rows shuffled. */
    void compact(Random random, double share) {
        List<FileScanTask> chosen =
                files().stream().filter(task -> random.nextDouble() < share).toList();
        if (chosen.isEmpty()) {
            return;
        }
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        Set<String> locations = new HashSet<>();
        for (FileScanTask task : chosen) {
            locations.add(task.file().location());
            rewrite.deleteFile(task.file());
            task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(rewrite::deleteFile);
        }
        List<List<Object>> rows = new ArrayList<>();
        LocatedRows.read(table, schema, TableImage.of(table), locations::contains)
                .forEach(delta -> {
                    for (int row = 0; row < delta.size(); row++) {
                        rows.add(JavaValues.row(schema.types(), delta.columns().subList(0, schema.size()), row));
                    }
                });
        Collections.shuffle(rows, random);
        for (List<List<Object>> part : Lists.partition(rows, rows.size() / (1 + random.nextInt(2)) + 1)) {
            if (table.spec().isPartitioned()) {
                new io.freshet.iceberg.read.OtherEngine(table).write(part).forEach(rewrite::addFile);
            } else {
                rewrite.addFile(GenericRows.stage(table, schema, part).toDataFile(table));
            }
        }
        rewrite.commit();
    }

    /** Adds or removes a partition field, and picks a sort order. */
    void changeLayout(Random random) {
        table.refresh();
        boolean bucketed =
                table.spec().fields().stream().anyMatch(field -> field.name().startsWith("id_bucket"));
        UpdatePartitionSpec update = table.updateSpec();
        (bucketed ? update.removeField(Expressions.bucket("id", 2)) : update.addField(Expressions.bucket("id", 2)))
                .commit();
        table.replaceSortOrder().desc(random.nextBoolean() ? "id" : "name").commit();
    }

    void expireAllButNewest() {
        table.refresh();
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    }
}

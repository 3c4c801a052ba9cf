package io.freshet.engine.rank;

import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.row.Keys;
import java.util.Arrays;

/** The distinct keys of a batch, numbered from 0, and the number of each row's key. */
final class Groups {
    final Keys keys;
    final int[] ofRow;
    final int[] firstRows;

    Groups(Keys rowKeys) {
        int[] first = Consolidation.firstOccurrences(rowKeys);
        ofRow = new int[first.length];
        int[] distinct = new int[first.length];
        int count = 0;
        for (int row = 0; row < first.length; row++) {
            if (first[row] == row) {
                distinct[count] = row;
                ofRow[row] = count++;
            } else {
                ofRow[row] = ofRow[first[row]];
            }
        }
        firstRows = Arrays.copyOf(distinct, count);
        keys = rowKeys.take(distinct, count);
    }
}

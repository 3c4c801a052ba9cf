package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An ordered map's shard in memory: a treap for each key, whose root is in the hash index. A node's priority is a hash
 * of its address, so the expected depth is O(log n) in whatever order the sort keys arrive.
 *
 * <p>A record is flags, two children, three lengths, and then the sort key, the key and the value.
 */
final class ResidentOrderedMap extends ResidentShard implements Shard.Ordered {
    private static final int LEFT = 1;
    private static final int RIGHT = 5;
    private static final int SORT_KEY_LENGTH = 9;
    private static final int KEY_LENGTH = 13;
    private static final int VALUE_LENGTH = 17;
    private static final int HEADER = 21;

    @Override
    public boolean get(Entry entry) {
        int node = search(root(findSlot(entry)), entry.sortKey);
        if (node == Pages.NONE) {
            return false;
        }
        entry.value.set(pages.page(node), valueStart(node), pages.getInt(node, VALUE_LENGTH));
        return true;
    }

    @Override
    void apply(Entry change) {
        int slot = findSlot(change);
        int root = root(slot);
        int node = search(root, change.sortKey);
        if (node != Pages.NONE) {
            int valueLength = pages.getInt(node, VALUE_LENGTH);
            if (change.weight != 0 && change.value.length == valueLength) {
                if (!change.value.matches(pages.page(node), valueStart(node), valueLength)) {
                    touch(node, 1);
                    change.value.copyTo(pages.page(node), valueStart(node));
                }
                return;
            }
            touch(node, 1);
            kill(node);
            count(-1, -(change.recordBytes() - change.value.length + valueLength));
            root = remove(root, change.sortKey);
        }
        if (change.weight != 0) {
            root = insert(root, append(change), change.sortKey);
        }
        if (slot == HashIndex.NO_SLOT) {
            if (root != Pages.NONE) {
                index.add(change.hash, root);
            }
        } else if (root == Pages.NONE) {
            index.remove(change.hash, index.address(slot));
        } else {
            index.setAddress(slot, root);
        }
    }

    private int findSlot(Entry entry) {
        int slot = index.first(entry.hash);
        for (; slot != HashIndex.NO_SLOT; slot = index.next(slot, entry.hash)) {
            int root = index.address(slot);
            if (entry.key.matches(pages.page(root), keyStart(root), pages.getInt(root, KEY_LENGTH))) {
                break;
            }
        }
        return slot;
    }

    private int root(int slot) {
        return slot == HashIndex.NO_SLOT ? Pages.NONE : index.address(slot);
    }

    private int search(int root, Span sortKey) {
        int node = root;
        while (node != Pages.NONE) {
            int order = compare(sortKey, node);
            if (order == 0) {
                break;
            }
            node = pages.getInt(node, order < 0 ? LEFT : RIGHT);
        }
        return node;
    }

    private int insert(int root, int node, Span sortKey) {
        if (root == Pages.NONE) {
            return node;
        }
        int side = compare(sortKey, root) < 0 ? LEFT : RIGHT;
        int child = insert(pages.getInt(root, side), node, sortKey);
        if (priority(child) > priority(root)) {
            pages.setInt(root, side, pages.getInt(child, opposite(side)));
            pages.setInt(child, opposite(side), root);
            return child;
        }
        pages.setInt(root, side, child);
        return root;
    }

    private int remove(int root, Span sortKey) {
        int order = compare(sortKey, root);
        if (order == 0) {
            return merge(pages.getInt(root, LEFT), pages.getInt(root, RIGHT));
        }
        int side = order < 0 ? LEFT : RIGHT;
        pages.setInt(root, side, remove(pages.getInt(root, side), sortKey));
        return root;
    }

    private int merge(int low, int high) {
        if (low == Pages.NONE || high == Pages.NONE) {
            return low == Pages.NONE ? high : low;
        }
        if (priority(low) > priority(high)) {
            pages.setInt(low, RIGHT, merge(pages.getInt(low, RIGHT), high));
            return low;
        }
        pages.setInt(high, LEFT, merge(low, pages.getInt(high, LEFT)));
        return high;
    }

    private static long priority(int node) {
        long spread = node * 0x9E3779B97F4A7C15L;
        return (spread ^ (spread >>> 32)) * 0xD6E8FEB86659FD93L;
    }

    private static int opposite(int side) {
        return LEFT + RIGHT - side;
    }

    private int compare(Span sortKey, int node) {
        return sortKey.compareTo(pages.page(node), Pages.offset(node) + HEADER, pages.getInt(node, SORT_KEY_LENGTH));
    }

    private int keyStart(int node) {
        return Pages.offset(node) + HEADER + pages.getInt(node, SORT_KEY_LENGTH);
    }

    private int valueStart(int node) {
        return keyStart(node) + pages.getInt(node, KEY_LENGTH);
    }

    private int append(Entry entry) {
        int node = allocate(HEADER + entry.sortKey.length + entry.key.length + entry.value.length);
        pages.setInt(node, SORT_KEY_LENGTH, entry.sortKey.length);
        pages.setInt(node, KEY_LENGTH, entry.key.length);
        pages.setInt(node, VALUE_LENGTH, entry.value.length);
        byte[] page = pages.page(node);
        entry.value.copyTo(page, entry.key.copyTo(page, entry.sortKey.copyTo(page, Pages.offset(node) + HEADER)));
        count(1, entry.recordBytes());
        return node;
    }

    @Override
    int recordLength(byte[] page, int at) {
        return HEADER
                + Pages.getInt(page, at + SORT_KEY_LENGTH)
                + Pages.getInt(page, at + KEY_LENGTH)
                + Pages.getInt(page, at + VALUE_LENGTH);
    }

    @Override
    boolean readChange(int node, long oldWeight, Entry change) {
        byte[] page = pages.page(node);
        boolean dead = isDead(node);
        change.setKey(page, keyStart(node), pages.getInt(node, KEY_LENGTH));
        change.sortKey.set(page, Pages.offset(node) + HEADER, pages.getInt(node, SORT_KEY_LENGTH));
        change.value.set(page, valueStart(node), dead ? 0 : pages.getInt(node, VALUE_LENGTH));
        change.weight = dead ? 0 : 1;
        return true;
    }

    @Override
    public OrderedStateMap.Cursor entries(Entry key, byte @Nullable [] from, boolean descending) {
        return new TreeCursor(root(findSlot(key)), from, descending);
    }

    /** Keeps a stack of the nodes that are still to be visited, each before its far subtree. */
    private final class TreeCursor implements OrderedStateMap.Cursor {
        private final int near;
        private int[] stack = new int[16];
        private int depth;
        private int current = Pages.NONE;

        TreeCursor(int root, byte @Nullable [] from, boolean descending) {
            near = descending ? RIGHT : LEFT;
            if (from == null) {
                descend(root);
                return;
            }
            Span bound = new Span();
            bound.set(from, 0, from.length);
            for (int node = root; node != Pages.NONE; ) {
                int order = compare(bound, node);
                boolean included = descending ? order >= 0 : order <= 0;
                if (included) {
                    push(node);
                }
                node = pages.getInt(node, included ? near : opposite(near));
            }
        }

        private void descend(int root) {
            for (int node = root; node != Pages.NONE; node = pages.getInt(node, near)) {
                push(node);
            }
        }

        private void push(int node) {
            if (depth == stack.length) {
                stack = Arrays.copyOf(stack, 2 * depth);
            }
            stack[depth++] = node;
        }

        @Override
        public boolean next() {
            if (depth == 0) {
                return false;
            }
            current = stack[--depth];
            descend(pages.getInt(current, opposite(near)));
            return true;
        }

        @Override
        public void appendSortKey(BytesColumn.Builder target) {
            target.append(pages.page(current), Pages.offset(current) + HEADER, pages.getInt(current, SORT_KEY_LENGTH));
        }

        @Override
        public void appendValue(BytesColumn.Builder target) {
            target.append(pages.page(current), valueStart(current), pages.getInt(current, VALUE_LENGTH));
        }

        @Override
        public void close() {}
    }
}

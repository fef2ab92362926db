/** What is kept in Redis and how it gets there: keys, records, scripts, and calls that are safe to send again. */
@NullMarked
package io.github.delaytask.store;

import org.jspecify.annotations.NullMarked;

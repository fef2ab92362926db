/** Order timeout: tasks that commit and roll back with a database transaction. */
@NullMarked
package io.github.delaytask.sample.order;

import org.jspecify.annotations.NullMarked;

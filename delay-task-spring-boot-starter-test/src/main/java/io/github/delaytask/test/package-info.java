/** What an application's tests need: {@link io.github.delaytask.test.DelayTaskTest} and its tester. */
@NullMarked
package io.github.delaytask.test;

import org.jspecify.annotations.NullMarked;

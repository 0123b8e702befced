# Gives Request Tracker the company's time: its morning, and the seconds since a desktop first asked.
# The web server keeps the real time, by which the browser judges what it may cache.
package RT::Clock;
use strict;
use warnings;

my $started = '/opt/tracker/state/started';
my ($ahead, $stopped);

sub company_time {
    unless (defined $ahead) {
        -e $started or open my $mark, '>', $started;
        $ahead = $ENV{RT_MORNING} - ((stat $started)[9] // $^T);
    }
    return $stopped // CORE::time + $ahead;
}

BEGIN {
    *CORE::GLOBAL::time = sub () { caller =~ /^(?:RT::(?!Interface)|Time::ParseDate)/ ? company_time() : CORE::time };
    # It dates each new record with this.
    *RT::Record::gmtime = sub (;$) { CORE::gmtime(@_ ? $_[0] : company_time()) };
}

# A call of libexec/apply can stop it at a time, for the calls that follow.
sub new { bless {} }
sub Stop { $stopped = $_[1] }

1;

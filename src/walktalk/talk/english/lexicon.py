"""Word lists of general English. Verbs are in their base form and nouns in the singular."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _set("""about above across after against along alongside among around as at before behind below beneath
    beside between beyond by during for from in inside into near nearby of off on onto outside over since than through
    to toward towards under until upon via with within without""")
BE = _set("are is was were")
ARTICLES = _set("a an the")
ADVERBS = _set("also always best first last never not now often once still well")
MODALS = _set("can cannot could did may might must shall should will would")
CLAUSE_WORDS = _set("are had has have how is it that was were what when where which who whom whose why") | MODALS
FOREIGN = _set("""al au aus av bei che com con da das de dei del della dem den der des di du durch een ein el em en es
    est et fue hat het il ist la las le les los mit na par para por pour que sur tiene un una und une van von zu""")
ACRONYMS = _set("api ceo cfo coo cpu cto doi ean eur faq gpu iata id ip isbn iso issn os sku uk upc uri url usd vat")

# base:past:participle, or base:past where the two agree
IRREGULAR = {
    forms[0]: (forms[1], forms[-1])
    for entry in _set("""bear:bore:born beat:beat:beaten become:became:become begin:began:begun bind:bound
    break:broke:broken breed:bred bring:brought broadcast:broadcast build:built buy:bought catch:caught
    choose:chose:chosen come:came:come do:did:done draw:drew:drawn drive:drove:driven eat:ate:eaten fall:fell:fallen
    feed:fed fight:fought find:found fly:flew:flown forbid:forbade:forbidden give:gave:given go:went:gone
    grow:grew:grown hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lead:led leave:left lend:lent
    lose:lost make:made mean:meant meet:met override:overrode:overridden oversee:oversaw:overseen pay:paid put:put
    read:read rebuild:rebuilt remake:remade rewrite:rewrote:rewritten ride:rode:ridden run:ran:run say:said see:saw:seen
    seek:sought sell:sold send:sent set:set shoot:shot show:showed:shown sing:sang:sung sink:sank:sunk sit:sat
    speak:spoke:spoken spend:spent split:split spread:spread stand:stood steal:stole:stolen take:took:taken teach:taught
    tell:told throw:threw:thrown wear:wore:worn win:won write:wrote:written""")
    if (forms := entry.split(":"))
}
# With a preposition, their past form is active: "acted in", not "was acted in".
INTRANSITIVE = _set("""act agree appeal appear apply argue arrive attend begin belong collaborate come comment compete
    consist contribute cooperate crash debut depart depend die differ disagree emigrate end evolve expire fall fight
    flow go graduate happen immigrate interact invest join lecture lie listen live lose major migrate move occur
    originate participate perform play premiere qualify react reply report reside resign respond result retire return
    run score serve sing sit speak specialise specialize stand star start stay study subscribe succeed talk teach
    testify travel volunteer vote win work""")
# Their passive is a state: "is owned by", not "was owned by".
STATES = _set("""accept activate administer affect affiliate align allow ally assign associate attach base bind block
    border bundle call categorise categorize cause characterise characterize cite classify compare comprise connect
    contain contraindicate control cover define denote depict derive describe diagnose distribute drive eat employ
    enable encode enrol enroll equip exclude express extend feature find follow fund govern group grow handle
    headquarter hold host house implement imply include indicate inhabit inhibit insure involve know lead license like
    limit link list locate love maintain manage map marry measure mention metabolise metabolize monitor name need nest
    offer operate oversee own pair partner power precede prefer prescribe prevent price protect provide rank rate
    recommend reference regulate relate represent require run sell serve set share situate speak sponsor stock store
    suit supervise supply support surround tag target treat trigger trust twin use value""")
# Before or after a noun their past form is a verb ("won award", "award won"), not an adjective ("related product").
ACHIEVEMENTS = _set("""attend author buy compose direct discover earn found hold invent join own play produce purchase
    receive score sell speak star study take teach treat use visit win work write""")
# With a date for a value their past form says when: "founded" 1999.
DATED = _set("""add bear build close complete create die discover dissolve end establish expire form found hire
    incorporate introduce issue join launch manufacture modify open order post publish record register release retire
    ship start submit update""")
NEVER_NOUNS = _set("""allow contain depict describe eat employ follow include inhibit involve know love manage own
    precede prevent provide require sell speak teach treat""")
VERBS = _set("""acquire adapt adjoin admire advise amend approve assist attract avoid carry coach consume convert cross
    cure decrease deliver deploy develop discuss dislike edit emit empty endorse enjoy explain export fit fix generate
    hate help import improve increase induce influence inherit inspire intersect love match mentor oppose orbit overlap
    point present prey process produce redirect reduce refer relieve rely replace resemble resolve stop supersede
    transmit""").union(IRREGULAR, INTRANSITIVE, STATES, ACHIEVEMENTS, DATED)
VERBS |= _set("""absorb accompany accuse achieve adopt advertise alter analyse analyze announce appoint arrange assemble
    assess attack authorise bake bill boil borrow calculate cancel care celebrate certify chair clean collect combine
    command commemorate communicate conduct configure confirm constrain construct consult cook coordinate counteract
    criticise curate defeat defend delegate demonstrate detect determine devour disable display disrupt dominate donate
    drain drink earn eliminate embed emulate enclose encourage enforce enhance ensure enter equal evaluate examine
    exceed execute exhibit expose finance forge fulfil fulfill guard guide harm harvest honor honour hunt identify
    illustrate imitate infect inform inspect install instruct integrate interpret investigate invoke kill learn lease
    lower melt mimic mitigate motivate narrate notify obey observe obtain occupy organise outrank paint parody pass
    permit pollinate portray possess practise predict prepare preserve prohibit promote propose protest prove reach
    recognise recruit refine reflect reject remove render rent repair repel replenish repress rescue restrict retain
    reveal review revise rule satisfy secrete simulate solve specify stimulate substitute succeed suggest summarise
    suppress survive sustain synthesise threaten train transport undergo understand unlock uphold validate verify
    violate watch weaken worship""")
# With a number for a value they measure: "weighs" 940.
MEASURES = _set("cost earn last measure seat sleep span take weigh yield")
UNITS = _set("""aud cad chf cm eur ft g gb gbp ghz ha hz jpy kb kcal kg km kmh kph kw kwh lb lbs m mb mg mhz ml mm mph
    ms mw oz percent sqft sqm tb usd""")
SPANS = _set("days grams hours meters metres miles minutes months seconds tonnes weeks years")  # units, and nouns too
# Alone, their -s form is more often a plural.
RATHER_NOUNS = _set("""author base break comment debut end export fall group headquarter house import issue lecture
    license limit list major map measure name order partner point post power price process rank rate record reference
    release report result return run score set share ship show sponsor stock stop store study tag talk value volunteer
    vote work""")
RATHER_NOUNS |= _set("""attack bill chair command cook display drink exhibit finance guard guide honor honour lease
    paint pass permit protest rent repair review rule substitute train transport watch""")
EVENT_NOUNS = {"birth": "born", "death": "died", "founding": "founded", "release": "released"}
PARTICLES = _set("back down next out together up")

ADJECTIVES = _set("""active adjacent akin alive allergic aware broader close complete critical dead different due east
    effective equal equivalent false famous fluent free friendly good halal identical immune independent kosher larger
    married narrower native new newer next north offline older online open opposite optional organic parallel popular
    present private prone proud public ready relevant remote resistant rich safe secure similar smaller soluble south
    spicy subject superior toxic true urgent valid vegan vegetarian waterproof west""")
PEOPLE = _set("""actor actress advisor architect aunt author boss brother captain ceo chef child cinematographer coach
    colleague composer cousin daughter director doctor editor employee father founder friend husband illustrator
    instructor inventor king manager mayor mentor mother narrator painter person physician player president professor
    queen screenwriter sibling singer sister son spouse student supervisor teacher translator uncle wife writer""")
THINGS = _set("""album book brand capital category city company continent country currency department film genre
    language location movie place product region school series song team university""")
WORKS = _set("album article book episode film game movie novel painting paper play product series show song track")
MAKING = _set("""authored composed created designed developed directed distributed edited illustrated manufactured
    painted produced published recorded released translated""")  # what is done to one of the WORKS, and not by it
PERSONAL_VERBS = _set("act author bear compose die direct educate graduate illustrate marry narrate paint sing write")
# Something usually has several: "a member of", not "the member of".
ONE_OF_MANY = _set("""actor actress affiliate alias allergen ally alternative alumnus ancestor antonym application aunt
    award branch brother cause character child citizen client collaborator colleague competitor complication component
    contributor cousin customer daughter dependency descendant division duplicate effect element employee example factor
    feature form friend graduate ingredient instance interest investor kind member neighbor neighbour parent part
    participant partner patient player prerequisite product relative remake requirement resident shareholder sibling
    sister skill son species spin-off sponsor student subcategory subclass subgenre subset subsidiary subtype supplier
    symptom synonym treatment tributary type uncle use user variant version work""")
ONE_OF_MANY |= _set("""accessory adaptation amenity attraction dialect edition facility grandchild
    predator subdivision subspecies variation variety""")
SINGLING = _set("current first largest last latest main nearest newest next oldest previous primary")  # "the", not "a"
# A verb says it without claiming that there was only one: "wrote Emma", not "is the author of Emma".
AGENTS = dict(
    entry.split(":")
    for entry in _set("""author:wrote composer:composed creator:created designer:designed developer:developed
    founder:founded illustrator:illustrated inventor:invented producer:produced publisher:published
    translator:translated writer:wrote""")
)
# They stand before their value: "has the genre Fantasy".
LABELS = _set("alias category genre hashtag keyword label nickname occupation role skill tag theme topic type")
# After a verb or a preposition they add nothing to the name that follows: "speaks (the language) French".
GENERIC = PEOPLE | _set("city company country date entity item language location organization place thing year")
ROLES = PEOPLE | ONE_OF_MANY | _set("answer antidote cure expert heir prequel remedy replacement sequel substitute")
COLLECTIVES = _set("cast crew personnel staff")
UNCOUNTED = _set("""access alcohol birth conditioning data delivery equipment experience expertise gluten information
    insurance internet knowledge music parking software stock wifi""")
INVARIANT = _set("alias aircraft atlas bias canvas gas headquarters lens means news series species")
PLURALS = {"alumnus": "alumni", "child": "children", "criterion": "criteria", "person": "people", "wife": "wives"}
PLURALS |= {"grandchild": "grandchildren", "man": "men", "woman": "women"}
